unit_tests += {'arith': files('arith.c'), 'arith-random': files('oracle.c', 'random.c')}
