unit_tests += {'schema-scalars': files('scalars.c')}
cli_tests += files('../differential/test_schemas.py')
