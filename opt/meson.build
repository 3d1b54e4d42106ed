library_sources += files(
  'alike.c',
  'blocks.c',
  'bounds.c',
  'convex.c',
  'extreme_strings.c',
  'extremes.c',
  'minimize.c',
  'nonlinear.c',
  'optimizer.c',
  'partition.c',
  'propagation.c',
  'settle.c',
  'soft.c',
  'string_hull.c',
  'tidy.c',
)
subdir('projection')
