library_sources += files(
  'choices.c',
  'confine.c',
  'engine.c',
)
