library_sources += files(
  'components.c',
  'conjuncts.c',
  'defined.c',
  'intervals.c',
  'line.c',
)
subdir('ranges')
