unit_tests += {
  'smt-random': files('random.c'),
  'smt-solver': files('solver.c'),
  'smt-symmetry': files('symmetry.c'),
}
