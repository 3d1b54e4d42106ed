library_sources += files(
  'common_equalities.c',
  'ite_ranges.c',
  'simplify.c',
  'symmetry.c',
)
