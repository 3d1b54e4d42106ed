library_sources += files(
  'arith.c',
  'bits.c',
  'counters.c',
  'distinct.c',
  'finite.c',
  'gaps.c',
  'gates.c',
  'ite.c',
  'logic.c',
  'nodes.c',
  'traced.c',
)
