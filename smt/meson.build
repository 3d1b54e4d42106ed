library_sources += files(
  'candidate.c',
  'engine.c',
  'plugins.c',
  'search.c',
  'solver.c',
)
subdir('encode')
subdir('preprocess')
subdir('flat')
subdir('sls')
