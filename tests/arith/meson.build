unit_tests += {
  'arith': files('arith.c'),
  'arith-nonlinear': files('nonlinear.c'),
  'arith-products': files('products.c'),
  'arith-random': files('oracle.c', 'random.c'),
  'arith-structure': files('structure.c'),
}
