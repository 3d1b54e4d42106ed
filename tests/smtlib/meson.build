unit_tests += {'smtlib-scripts': files('scripts.c'), 'smtlib-problems': files('problems.c')}
