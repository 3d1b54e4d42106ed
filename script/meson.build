full_sources += files(
  'check.c',
  'dimacs.c',
  'options.c',
  'queries.c',
  'script.c',
  'settings.c',
  'tactics.c',
)
