unit_tests += {
  'opt-brute-force': files('brute_force.c', 'puzzle.c'),
  'opt-optimizer': files('optimizer.c'),
}
cli_tests += files('test_edges.py', 'test_products.py', 'test_rays.py', 'test_reasons.py')
cli_tests += files('test_bits.py', 'test_scaling.py', 'test_slips.py')
