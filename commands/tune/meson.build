full_sources += files('subjects.c', 'suites.c', 'tune.c', 'verdict.c')
