cli_tests += files('test_promises.py')
