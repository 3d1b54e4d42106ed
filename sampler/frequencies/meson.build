library_sources += files(
  'cases.c',
  'crossover.c',
  'proportional_fitting.c',
  'shares.c',
)
