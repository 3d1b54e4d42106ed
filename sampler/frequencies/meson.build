library_sources += files(
  'cases.c',
  'herding.c',
  'proportional_fitting.c',
  'shares.c',
  'targets.c',
  'vacuous.c',
)
