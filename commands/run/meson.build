full_sources += files(
  'junit.c',
  'lustre.c',
  'machine.c',
  'rules.c',
  'run.c',
  'schema.c',
  'sut.c',
)
