library_sources += files(
  'cases.c',
  'excuses.c',
  'herding.c',
  'proportional_fitting.c',
  'shares.c',
  'targets.c',
  'vacuous.c',
)
