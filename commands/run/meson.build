full_sources += files(
  'exchange.c',
  'junit.c',
  'lustre.c',
  'machine.c',
  'row_tester.c',
  'rules.c',
  'run.c',
  'schema.c',
  'sut.c',
)
