library_sources += files(
  'choices.c',
  'conditional.c',
  'confine.c',
  'crowding.c',
  'engine.c',
  'even_rows.c',
  'fixed_lengths.c',
  'pins.c',
  'rows.c',
  'spread_rows.c',
  'trial.c',
)
