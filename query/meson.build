library_sources += files('conflict.c', 'judge.c', 'reasons.c')
subdir('boundary')
subdir('invalid')
library_sources += files('choose.c', 'cover.c')
