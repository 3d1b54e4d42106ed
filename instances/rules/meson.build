full_sources += files(
  'completion.c',
  'keyword_formulas.c',
  'lowering.c',
  'mending.c',
  'mention_types.c',
  'mentions.c',
  'pins.c',
  'room.c',
  'row_values.c',
  'rules.c',
  'streams.c',
  'verdicts.c',
)
