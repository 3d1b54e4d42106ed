full_sources += files(
  'boundary.c',
  'failing.c',
  'goals.c',
  'holding.c',
  'invalid.c',
  'lifts.c',
  'scales.c',
  'sites.c',
  'walk.c',
)
