library_sources += files(
  'alphabet.c',
  'automaton.c',
  'guess.c',
  'languages.c',
  'lengths.c',
  'paths.c',
  'preference.c',
  'reduce.c',
  'regular.c',
  'repair.c',
  'spell.c',
  'strings.c',
)
