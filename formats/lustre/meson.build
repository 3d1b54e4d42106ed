full_sources += files('contracts.c', 'declarations.c', 'evaluate.c', 'expressions.c', 'lexer.c', 'operators.c', 'reader.c', 'types.c')
