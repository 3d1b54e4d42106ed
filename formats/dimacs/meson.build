full_sources += files(
  'dimacs.c',
)
