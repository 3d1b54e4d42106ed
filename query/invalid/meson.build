full_sources += files(
  'cases.c',
  'invalid.c',
  'near_misses.c',
  'rows.c',
)
