full_sources += files(
  'boundary.c',
  'failing.c',
  'goals.c',
  'holding.c',
  'invalid.c',
  'scales.c',
  'sites.c',
  'walk.c',
)
