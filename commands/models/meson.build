full_sources += files(
  'draw.c',
  'lustre.c',
  'machine.c',
  'models.c',
  'mutate.c',
  'simulate.c',
  'tests.c',
)
