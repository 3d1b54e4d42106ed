library_sources += files(
  'coverage.c',
  'faults.c',
  'report.c',
  'system.c',
)
subdir('dataflow')
subdir('machines')
