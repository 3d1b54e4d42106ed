library_sources += files('../../terms/arrays.c', 'arrays.c')
