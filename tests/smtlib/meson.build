unit_tests += {
  'smtlib-problems': files('problems.c'),
  'smtlib-scripts': files('scripts.c'),
}
