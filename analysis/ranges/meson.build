library_sources += files(
  'choices.c',
  'cycles.c',
  'differences.c',
  'dive.c',
  'products.c',
  'ranges.c',
  'read.c',
  'search.c',
  'sets.c',
)
