library_sources += files(
  'bisection.c',
  'enumerator.c',
  'solver_cursor.c',
)
