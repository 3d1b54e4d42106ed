unit_tests += {'language-meaning': files('meaning.c'), 'language-errors': files('errors.c')}
unit_tests += {'language-dialects': files('dialects.c')}
cli_tests += files('bit_operators.py', 'docs.py', 'examples.py', 'modules.py', 'patterns.py', 'weights.py')
cli_tests += files('unions.py')
