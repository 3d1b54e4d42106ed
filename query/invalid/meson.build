full_sources += files(
  'attempts.c',
  'cases.c',
  'invalid.c',
  'near_misses.c',
  'reasons.c',
  'rows.c',
  'sessions.c',
)
