library_sources += files(
  'census.c',
  'growth.c',
  'lemmas.c',
  'listing.c',
  'narrowing.c',
  'reduction.c',
  'shape_cursor.c',
  'shape_engine.c',
)
