full_sources += files('knobs.c', 'racing.c', 'runs.c', 'tune.c')
