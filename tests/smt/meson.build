unit_tests += {
  'smt-distinct': files('distinct.c'),
  'smt-flat': files('flat.c'),
  'smt-random': files('random.c'),
  'smt-solver': files('solver.c'),
  'smt-symmetry': files('symmetry.c'),
}
