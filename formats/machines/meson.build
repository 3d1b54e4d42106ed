full_sources += files(
  'describe.c',
  'diagram.c',
  'formula.c',
  'instance.c',
  'locations.c',
  'machine.c',
  'purpose.c',
  'reader.c',
  'transition.c',
  'trigger.c',
)
