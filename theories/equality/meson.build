library_sources += files(
  'closure.c',
  'egraph.c',
  'explain.c',
  'tables.c',
)
