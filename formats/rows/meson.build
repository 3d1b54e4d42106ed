# The core gives its rows as JSON.
library_sources += files('scalar.c', 'write_json.c')
full_sources += files(
  'carrier.c',
  'columns.c',
  'csv.c',
  'csv_header.c',
  'datum.c',
  'decode.c',
  'decode_slot.c',
  'decode_union.c',
  'json.c',
  'members.c',
  'notation.c',
  'notation_calendar.c',
  'partial.c',
  'paths.c',
  'records.c',
  'sheet.c',
  'table.c',
  'write_datum.c',
  'write_smt2.c',
)
