unit_tests += {'tune-racing': files('racing.c')}
cli_tests += files('test_command.py')
