library_sources += files(
  'alphabet.c',
  'bisection.c',
  'chains.c',
  'counter.c',
  'enumerator.c',
  'joined_strings.c',
  'polygons.c',
  'projection.c',
  'rewrites.c',
  'solver_cursor.c',
  'splits.c',
)
