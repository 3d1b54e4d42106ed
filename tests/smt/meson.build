unit_tests += {
  'smt-bridge': files('bridge.c'),
  'smt-distinct': files('distinct.c'),
  'smt-flat': files('flat.c'),
  'smt-random': files('random.c'),
  'smt-sls-graph': files('sls_graph.c'),
  'smt-sls-random': files('sls_random.c'),
  'smt-sls-search': files('sls_search.c'),
  'smt-solver': files('solver.c'),
  'smt-symmetry': files('symmetry.c'),
}
