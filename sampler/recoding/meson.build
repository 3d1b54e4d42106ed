library_sources += files(
  'change_of_basis.c',
  'characters.c',
  'coarse_numbers.c',
  'digits.c',
  'flattened_datatypes.c',
  'numbered_strings.c',
  'recoding.c',
  'relaxation.c',
  'restatement.c',
  'string_decoding.c',
  'string_families.c',
  'zero_divisors.c',
)
