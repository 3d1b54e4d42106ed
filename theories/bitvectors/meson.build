library_sources += files(
  'audit.c',
  'blast.c',
  'bounds.c',
  'clauses.c',
  'datapath.c',
  'extents.c',
  'netlist.c',
  'reads.c',
  'refine.c',
  'rewrite.c',
  'sums.c',
)
