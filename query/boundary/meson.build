full_sources += files(
  'boundary.c',
  'constraint_goals.c',
  'constraint_search.c',
  'operator_goals.c',
  'reasons.c',
  'slot_goals.c',
)
