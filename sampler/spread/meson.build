library_sources += files(
  'goals.c',
  'neighbourhood_search.c',
  'steering.c',
)
