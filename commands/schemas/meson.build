full_sources += files(
  'rule_notes.c',
)
