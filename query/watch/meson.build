library_sources += files('columns.c', 'crowded.c', 'elements.c', 'repeats.c', 'room.c', 'starved.c', 'watch.c')
