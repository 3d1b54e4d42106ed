library_sources += files(
  'blocks.c',
  'bounds.c',
  'convex.c',
  'extreme_strings.c',
  'extremes.c',
  'minimize.c',
  'optimizer.c',
  'partition.c',
  'propagation.c',
  'settle.c',
  'soft.c',
  'string_hull.c',
  'tidy.c',
)
subdir('projection')
