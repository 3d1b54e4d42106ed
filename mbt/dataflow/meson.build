library_sources += files('circuit.c')
