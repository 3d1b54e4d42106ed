full_sources += files(
  'classes.c',
  'elimination.c',
  'graph.c',
  'look_around.c',
  'lower.c',
  'parts.c',
  'properties.c',
  'read.c',
)
