unit_tests += {
  'terms': files('terms.c'),
  'terms-builder': files('builder.c'),
  'terms-sorts': files('sorts.c'),
}
