library_sources += files('builders.c', 'context.c', 'machine.c', 'options.c',
  'partial.c', 'reports.c', 'results.c', 'search.c', 'statements.c', 'variables.c')
