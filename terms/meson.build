library_sources += files(
  'arrays.c',
  'build_arith.c',
  'build_logic.c',
  'calendar.c',
  'datatypes.c',
  'linear.c',
  'model.c',
  'operators.c',
  'print.c',
  'problem.c',
  'slot_text.c',
  'sorts.c',
  'term.c',
  'value.c',
  'walk.c',
)
subdir('strings')
