library_sources += files(
  'bounds.c',
  'convex.c',
  'descent.c',
  'extremes.c',
  'optimizer.c',
  'partition.c',
  'settle.c',
  'shortcuts.c',
  'soft.c',
  'spelling.c',
  'tidy.c',
)
subdir('projection')
