library_sources += files(
  'dimacs.c',
)
