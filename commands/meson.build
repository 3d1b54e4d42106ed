command_sources += files(
  'boundary.c',
  'bounds.c',
  'check.c',
  'conflict.c',
  'enumerate.c',
  'extremes.c',
  'invalid.c',
  'sample.c',
  'summary.c',
)
subdir('models')
