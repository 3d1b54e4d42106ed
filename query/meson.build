library_sources += files('conflict.c', 'enumerate.c', 'extremes.c', 'query.c', 'random.c')
full_sources += files('bounds.c', 'check.c', 'choose.c', 'cover.c', 'edge_rows.c', 'reasons.c')
subdir('boundary')
subdir('invalid')
