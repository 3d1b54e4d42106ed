library_sources += files(
  'build_arith.c',
  'build_logic.c',
  'calendar.c',
  'linear.c',
  'model.c',
  'term.c',
  'value.c',
  'walk.c',
)
