library_sources += files(
  'arith.c',
  'gates.c',
  'ite.c',
  'logic.c',
  'nodes.c',
)
