full_sources += files(
  'exchange.c',
  'junit.c',
  'lustre.c',
  'machine.c',
  'machine_link.c',
  'machine_report.c',
  'row_tester.c',
  'rules.c',
  'run.c',
  'schema.c',
  'sut.c',
)
