full_sources += files(
  'arithmetic.c',
  'builder.c',
  'collections.c',
  'declare.c',
  'symbolic.c',
  'type.c',
)
