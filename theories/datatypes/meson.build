library_sources += files('datatypes.c', 'recursion.c')
