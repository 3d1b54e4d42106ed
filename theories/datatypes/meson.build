library_sources += files('../../terms/datatypes.c', 'datatypes.c', 'recursion.c')
