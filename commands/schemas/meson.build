full_sources += files(
  'check.c',
  'cover.c',
  'edges.c',
  'forms.c',
  'given_values.c',
  'listing.c',
  'printer.c',
  'rule_notes.c',
  'sample.c',
  'value_sheet.c',
)
