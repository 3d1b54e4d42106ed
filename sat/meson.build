library_sources += files(
  'analyze.c',
  'checked.c',
  'clauses.c',
  'decide.c',
  'events.c',
  'proof.c',
  'propagate.c',
  'reduce.c',
  'restart.c',
  'scopes.c',
  'search.c',
  'traced.c',
  'trail.c',
)
library_sources += files('../checkers/rup.c')
