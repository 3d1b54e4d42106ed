unit_tests += {'machines-random': files('random.c', 'toy.c')}
