library_sources += files(
  'components.c',
  'conditions.c',
  'conjuncts.c',
  'defined.c',
  'edges.c',
  'intervals.c',
  'line.c',
  'univariate.c',
)
subdir('ranges')
