unit_tests += {'numbers': files('numbers.c'), 'containers': files('containers.c')}
