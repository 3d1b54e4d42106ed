full_sources += files(
  'boundary.c',
  'constraint_goals.c',
  'slot_goals.c',
)
