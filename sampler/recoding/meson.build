library_sources += files(
  'change_of_basis.c',
  'coarse_numbers.c',
  'flattened_datatypes.c',
  'numbered_strings.c',
  'recoding.c',
  'relaxation.c',
  'string_decoding.c',
  'string_families.c',
)
