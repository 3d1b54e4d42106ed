full_sources += files(
  'bounds.c',
  'check.c',
  'flags.c',
  'given_rows.c',
  'input.c',
  'questions.c',
  'rows.c',
  'sample.c',
  'session.c',
  'slips.c',
  'solve.c',
  'summary.c',
)
subdir('models')
