library_sources += files(
  'cases.c',
  'invalid.c',
)
