full_sources += files(
  'apply.c',
  'declare_functions.c',
  'declare_sorts.c',
  'lexer.c',
  'literals.c',
  'operators.c',
  'overloads.c',
  'problem.c',
  'read_term.c',
  'reader.c',
  'sorts.c',
  'symbols.c',
)
