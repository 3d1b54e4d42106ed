cli_tests += files('test_tables.py')
