library_sources += files('datatypes.c', 'recursion.c', 'result_bounds.c')
