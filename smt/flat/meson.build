library_sources += files(
  'flat_solver.c',
  'numerals.c',
  'pieces.c',
  'plan.c',
  'predicates.c',
  'translate.c',
  'usual.c',
)
