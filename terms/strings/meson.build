library_sources += files(
  'build.c',
  'derive.c',
  'evaluate.c',
  'match.c',
  'regex.c',
  'search.c',
  'translate.c',
)
