unit_tests += {'language-meaning': files('meaning.c'), 'language-errors': files('errors.c')}
cli_tests += files('docs.py', 'examples.py')
