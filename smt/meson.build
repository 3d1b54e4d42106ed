library_sources += files(
  'candidate.c',
  'check.c',
  'engine.c',
  'extensions.c',
  'propagators.c',
  'question.c',
  'search.c',
  'solver.c',
  'turns.c',
  'verdicts.c',
)
subdir('encode')
subdir('preprocess')
subdir('bridge')
subdir('flat')
subdir('nonlinear')
subdir('sls')
