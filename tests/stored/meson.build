cli_tests += files('test_releases.py')
