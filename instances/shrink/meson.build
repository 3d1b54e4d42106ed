full_sources += files('instance_shrinker.c')
