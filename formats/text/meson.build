full_sources += files(
  'scanner.c',
  'window.c',
)
