unit_tests += {'terms': files('terms.c')}
