full_sources += files(
  'edges.c',
  'matches.c',
  'near_misses.c',
  'places.c',
  'words.c',
)
