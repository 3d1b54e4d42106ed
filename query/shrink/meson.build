full_sources += files('repair.c', 'scalars.c', 'shapes.c', 'shrinker.c', 'values.c')
