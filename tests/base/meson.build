unit_tests += {'containers': files('containers.c')}
if gmp.found() # which is what they are compared with
  unit_tests += {'numbers': files('numbers.c'), 'numbers-bits': files('bits.c')}
endif
