library_sources += files(
  'cycles.c',
  'dive.c',
  'ranges.c',
  'read.c',
)
