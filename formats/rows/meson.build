library_sources += files(
  'columns.c',
  'datum.c',
  'decode.c',
  'encoding.c',
  'escape.c',
  'json.c',
  'judge.c',
  'notation.c',
  'records.c',
  'scalar.c',
  'sheet.c',
  'table.c',
  'write_json.c',
  'write_smt2.c',
)
cli_sources += files('../../cli/check.c')
