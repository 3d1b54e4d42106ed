library_sources += files(
  'describe.c',
  'diagram.c',
  'formula.c',
  'machine.c',
  'purpose.c',
  'reader.c',
  'suite_read.c',
  'suite_write.c',
)
cli_sources += files(
  '../../cli/draw.c',
  '../../cli/machine.c',
  '../../cli/mutate.c',
  '../../cli/simulate.c',
  '../../cli/tests.c',
)
benchmarks += {'machines': files('../../bench/machines.c')}
