library_sources += files(
  'columns.c',
  'encoding.c',
  'escape.c',
  'scalar.c',
  'sheet.c',
  'table.c',
  'write_json.c',
  'write_smt2.c',
)
