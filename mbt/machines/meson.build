library_sources += files('facts.c', 'project.c', 'spans.c')
