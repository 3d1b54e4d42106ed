library_sources += files(
  'automaton_engine.c',
  'language.c',
  'tokens.c',
)
