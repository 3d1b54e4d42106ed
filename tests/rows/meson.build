unit_tests += {'rows-writing': files('writing.c')}
cli_tests += files('check.py', 'test_mutate.py')
