library_sources += files('arrays.c', 'graph.c')
