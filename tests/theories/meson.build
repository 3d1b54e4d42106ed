unit_tests += {
  'bitvectors': files('bitvectors.c'),
  'regex': files('regex.c'),
  'theories': files('solving.c'),
}
cli_tests += files('../differential/test_differential.py')
