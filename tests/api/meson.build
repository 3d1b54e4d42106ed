unit_tests += {'api': files('api.c')}
