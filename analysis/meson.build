library_sources += files(
  'components.c',
  'conjuncts.c',
  'defined.c',
  'fixed.c',
  'intervals.c',
  'line.c',
  'pattern_tree.c',
  'polytope.c',
  'sieve.c',
  'typical.c',
  'univariate.c',
)
full_sources += files('calls.c', 'conditions.c', 'edges.c')
subdir('ranges')
