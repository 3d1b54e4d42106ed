library_sources += files(
  'arith.c',
  'bits.c',
  'distinct.c',
  'gaps.c',
  'gates.c',
  'ite.c',
  'logic.c',
  'nodes.c',
)
