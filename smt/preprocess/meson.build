library_sources += files(
  'common_equalities.c',
  'congruences.c',
  'domain.c',
  'ite_ranges.c',
  'ite_rules.c',
  'simplify.c',
  'symmetry.c',
  'value_counts.c',
)
