library_sources += files(
  'descend.c',
  'plan.c',
  'sums.c',
  'translate.c',
)
