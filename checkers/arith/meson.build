library_sources += files(
  'diophantine.c',
  'ends.c',
  'farkas.c',
  'forms.c',
  'checker.c',
  'pigeonhole.c',
)
