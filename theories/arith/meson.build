library_sources += files(
  'arith.c',
  'atoms.c',
  'audit.c',
  'bounds.c',
  'explain.c',
  'integers.c',
  'minimize.c',
  'moves.c',
  'products.c',
  'simplex.c',
  'sparse.c',
)
