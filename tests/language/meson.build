unit_tests += {'language-meaning': files('meaning.c'), 'language-errors': files('errors.c')}
