full_sources += files(
  'aggregates.c',
  'comparisons.c',
  'expression.c',
  'functions.c',
  'lower.c',
  'pattern.c',
  'read.c',
  'read_type.c',
  'scope.c',
  'spelling.c',
  'token.c',
)
