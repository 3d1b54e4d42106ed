unit_tests += {
  'analysis': files('analysis.c'),
  'ranges': files('ranges.c'),
  'sieve': files('sieve.c'),
}
