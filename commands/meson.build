full_sources += files(
  'bounds.c',
  'check.c',
  'fill.c',
  'flags.c',
  'given_rows.c',
  'input.c',
  'partial_rows.c',
  'questions.c',
  'rows.c',
  'sample.c',
  'session.c',
  'slips.c',
  'solve.c',
  'summary.c',
  'unique_by.c',
)
subdir('models')
