full_sources += files(
  'exponent.c',
  'names.c',
  'scanner.c',
  'spelling.c',
  'window.c',
)
