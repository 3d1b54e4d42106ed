library_sources += files(
  'blast.c',
  'clauses.c',
  'datapath.c',
  'netlist.c',
  'refine.c',
  'rewrite.c',
  'sums.c',
)
