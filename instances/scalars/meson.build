full_sources += files(
  'automata.c',
  'guides.c',
  'number_draws.c',
  'numbers.c',
  'scalars.c',
  'string_draws.c',
  'strings.c',
)
