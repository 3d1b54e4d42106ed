library_sources += files(
  'build_arith.c',
  'build_logic.c',
  'calendar.c',
  'defined.c',
  'linear.c',
  'model.c',
  'problem.c',
  'term.c',
  'value.c',
  'walk.c',
)
