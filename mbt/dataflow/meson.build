library_sources += files(
  'draw.c',
  'encode.c',
  'explore.c',
  'goals.c',
  'lanes.c',
  'miter.c',
  'mutants.c',
  'netlist.c',
  'profile.c',
  'prover.c',
  'reach.c',
  'refine.c',
  'replay.c',
  'restyle.c',
  'runner.c',
  'select.c',
  'suite.c',
  'trace.c',
)
cli_sources += files('../../cli/lustre.c', '../../cli/lustre_read.c', '../../cli/lustre_write.c')
cli_tests += files('../../tests/dataflow/test_lustre.py')
