library_sources += files(
  'analytic_centre.c',
  'box.c',
  'circuit.c',
  'definitions.c',
  'directions.c',
  'lattice.c',
  'local_search.c',
  'lower.c',
  'oracle.c',
  'repair.c',
  'space.c',
)
