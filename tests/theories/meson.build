unit_tests += {
  'bitvectors': files('bitvectors.c'),
  'regex': files('regex.c'),
  'theories': files('solving.c'),
}
if get_option('b_ndebug') == 'false'
  unit_tests += {'checked-formulas': files('checked_formulas.c')}
endif
cli_tests += files('../differential/test_differential.py')
