library_sources += files(
  'bits.c',
  'builders.c',
  'context.c',
  'copy.c',
  'options.c',
  'partial.c',
  'plugins.c',
  'results.c',
  'search.c',
  'stated.c',
  'statements.c',
  'variables.c',
  'view.c',
)
full_sources += files('bitwise.c', 'loader.c', 'machine.c', 'parse.c', 'run.c', 'system.c')
full_sources += files('shrink.c')
core_only_sources += files('lacking.c')
