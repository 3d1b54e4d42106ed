library_sources += files(
  'candidate.c',
  'engine.c',
  'plugins.c',
  'search.c',
  'sequel.c',
  'solver.c',
)
subdir('encode')
subdir('preprocess')
