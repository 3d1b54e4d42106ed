full_sources += files('known_formats.c', 'known_formats_check.c')
