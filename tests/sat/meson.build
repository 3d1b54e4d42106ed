unit_tests += {'sat': files('sat.c'), 'sat-rup': files('rup.c')}
