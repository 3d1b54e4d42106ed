full_sources += files(
  'names.c',
  'scanner.c',
  'window.c',
)
