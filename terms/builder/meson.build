full_sources += files(
  'arithmetic.c',
  'bitwise.c',
  'builder.c',
  'collections.c',
  'declare.c',
  'distinct.c',
  'extents.c',
  'symbolic.c',
  'tables.c',
  'type.c',
  'typical.c',
)
