library_sources += files(
  'build.c',
  'derive.c',
  'evaluate.c',
  'match.c',
  'narrow.c',
  'regex.c',
  'search.c',
  'translate.c',
)
