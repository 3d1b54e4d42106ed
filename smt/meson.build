library_sources += files(
  'candidate.c',
  'engine.c',
  'extender.c',
  'plugins.c',
  'search.c',
  'solver.c',
)
subdir('encode')
subdir('preprocess')
subdir('flat')
subdir('sls')
