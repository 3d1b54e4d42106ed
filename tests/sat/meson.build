unit_tests += {'sat': files('sat.c')}
