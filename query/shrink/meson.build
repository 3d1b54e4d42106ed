full_sources += files('coincidences.c', 'repair.c', 'scalars.c', 'shapes.c', 'shrinker.c', 'values.c')
