library_sources += files('../../terms/arrays.c', '../candidate.c', 'arrays.c', 'graph.c')
