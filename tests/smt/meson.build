unit_tests += {'smt-solver': files('solver.c'), 'smt-random': files('random.c')}
