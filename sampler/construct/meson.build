library_sources += files(
  'choices.c',
  'confine.c',
  'crowding.c',
  'engine.c',
)
