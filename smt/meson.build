library_sources += files(
  'candidate.c',
  'engine.c',
  'plugins.c',
  'search.c',
  'solver.c',
)
subdir('encode')
subdir('preprocess')
subdir('bridge')
subdir('flat')
subdir('nonlinear')
subdir('sls')
