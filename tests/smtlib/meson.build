unit_tests += {
  'smtlib-mutations': files('mutations.c'),
  'smtlib-problems': files('problems.c'),
  'smtlib-scripts': files('scripts.c'),
}
