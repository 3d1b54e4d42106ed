library_sources += files('declarations.c', 'evaluate.c', 'expressions.c', 'lexer.c', 'operators.c', 'reader.c', 'types.c')
