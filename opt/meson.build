library_sources += files(
  '../formats/rows/reasons.c',
  'boundary.c',
  'bounds.c',
  'conflict.c',
  'descent.c',
  'domain.c',
  'edges.c',
  'extremes.c',
  'intervals.c',
  'invalid.c',
  'line.c',
  'optimizer.c',
  'partition.c',
  'region.c',
  'settle.c',
  'shadow.c',
  'sites.c',
  'soft.c',
  'structure.c',
)

cli_sources += files(
  '../cli/boundary.c',
  '../cli/bounds.c',
  '../cli/conflict.c',
  '../cli/extremes.c',
  '../cli/invalid.c',
)
