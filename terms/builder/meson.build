full_sources += files(
  'arithmetic.c',
  'builder.c',
  'collections.c',
  'declare.c',
  'distinct.c',
  'symbolic.c',
  'tables.c',
  'type.c',
)
