full_sources += files(
  'bounds.c',
  'check.c',
  'flags.c',
  'input.c',
  'questions.c',
  'rows.c',
  'sample.c',
  'session.c',
  'solve.c',
  'summary.c',
)
subdir('models')
