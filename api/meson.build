library_sources += files('builders.c', 'context.c', 'options.c', 'results.c', 'search.c', 'statements.c')
