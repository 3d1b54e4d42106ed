library_sources += files(
  'analyze.c',
  'clauses.c',
  'decide.c',
  'events.c',
  'propagate.c',
  'reduce.c',
  'restart.c',
  'scopes.c',
  'search.c',
  'trail.c',
)
