full_sources += files(
  'describe.c',
  'diagram.c',
  'formula.c',
  'machine.c',
  'purpose.c',
  'reader.c',
)
