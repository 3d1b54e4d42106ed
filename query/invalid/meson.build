full_sources += files(
  'cases.c',
  'invalid.c',
)
