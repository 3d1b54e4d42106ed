full_sources += files()
