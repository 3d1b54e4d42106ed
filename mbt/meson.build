library_sources += files('coverage.c', 'faults.c', 'system.c')
subdir('machines')
subdir('dataflow')
