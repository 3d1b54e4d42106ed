library_sources += files(
  'candidate.c',
  'encode_arith.c',
  'encode_ite.c',
  'encode_logic.c',
  'encode_nodes.c',
  'engine.c',
  'gates.c',
  'plugins.c',
  'search.c',
  'simplify.c',
  'solver.c',
)
