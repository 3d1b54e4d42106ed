unit_tests += {
  'smtlib-errors': files('errors.c'),
  'smtlib-problems': files('problems.c'),
  'smtlib-scripts': files('scripts.c'),
  'smtlib-terms': files('terms.c'),
}
