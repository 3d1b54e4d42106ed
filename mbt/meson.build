full_sources += files(
  'faults.c',
  'report.c',
  'system.c',
)
subdir('dataflow')
subdir('machines')
subdir('machines/online')
