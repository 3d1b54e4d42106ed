unit_tests += {
  'lanes': files('lanes.c'),
  'lustre-reader': files('reader.c'),
  'lustre-suites': files('suites.c', 'toy.c'),
}
cli_tests += files('test_lustre.py')
