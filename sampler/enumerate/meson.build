library_sources += files(
  'bisection.c',
  'counter.c',
  'enumerator.c',
  'solver_cursor.c',
)
