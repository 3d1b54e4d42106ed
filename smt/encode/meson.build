library_sources += files(
  'arith.c',
  'distinct.c',
  'gaps.c',
  'gates.c',
  'ite.c',
  'logic.c',
  'nodes.c',
)
