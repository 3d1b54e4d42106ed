library_sources += files(
  'describe.c',
  'diagram.c',
  'formula.c',
  'machine.c',
  'purpose.c',
  'reader.c',
  'suite_read.c',
  'suite_write.c',
)
