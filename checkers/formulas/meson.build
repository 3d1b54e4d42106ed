library_sources += files(
  'axioms.c',
  'circuits.c',
  'claim.c',
  'classes.c',
  'judge.c',
  'point.c',
  'skolems.c',
  'steer.c',
  'steer_strings.c',
  'trial.c',
)
