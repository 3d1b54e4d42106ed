library_sources += files(
  'certify.c',
  'certify_tables.c',
  'closure.c',
  'egraph.c',
  'explain.c',
  'tables.c',
)
