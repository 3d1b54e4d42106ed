cli_tests += files('test_tables.py')

# The library has its checkers only with assertions on, so these tests compile their own.
checker_tests = {
  'arithmetic': files(
    '../../checkers/arith/diophantine.c',
    '../../checkers/arith/ends.c',
    '../../checkers/arith/farkas.c',
    '../../checkers/arith/forms.c',
    '../../checkers/arith/checker.c',
    '../../checkers/arith/pigeonhole.c',
    'arithmetic.c',
  ),
  'equality': files(
    '../../checkers/equality/congruence.c',
    '../../checkers/equality/lookups.c',
    'equality.c',
  ),
  'gates': files('../../checkers/gates.c', 'gates.c'),
}
foreach name, sources : checker_tests
  program = executable(
    'test-faults-' + name,
    sources,
    c_args: '-UNDEBUG',
    dependencies: [layers_dependency, cmocka],
    build_by_default: false,
  )
  test('faults-' + name, program)
endforeach
