cli_tests += files('test_checks.py')
