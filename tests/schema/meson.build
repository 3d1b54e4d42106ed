unit_tests += {'schema-scalars': files('scalars.c')}
