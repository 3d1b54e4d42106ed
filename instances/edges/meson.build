full_sources += files(
  'boundary.c',
  'failing.c',
  'format_slips.c',
  'goals.c',
  'holding.c',
  'invalid.c',
  'lifts.c',
  'rests.c',
  'scales.c',
  'sites.c',
  'walk.c',
)
