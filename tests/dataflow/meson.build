unit_tests += {
  'lanes': files('lanes.c'),
  'lustre-reader': files('reader.c'),
  'lustre-suites': files('suites.c', 'toy.c'),
}
