command_sources += files(
  'draw.c',
  'lustre.c',
  'lustre_claims.c',
  'lustre_read.c',
  'lustre_write.c',
  'machine.c',
  'mutate.c',
  'simulate.c',
  'tests.c',
)
