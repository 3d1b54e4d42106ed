unit_tests += {
  'analysis': files('analysis.c'),
  'polytope': files('polytope.c'),
  'ranges': files('ranges.c'),
  'sieve': files('sieve.c'),
}
