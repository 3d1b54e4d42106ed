unit_tests += {'smt-random': files('random.c')}
