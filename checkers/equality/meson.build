library_sources += files(
  'congruence.c',
  'lookups.c',
)
