cmocka = dependency('cmocka', required: false)
if not cmocka.found()
  why = 'cannot run the tests without cmocka: install it, then run meson setup --reconfigure'
  test('cmocka', find_program('sh'), args: ['-c', 'echo "$0"; exit 1', why], verbose: true)
  subdir_done()
endif

# These take the longest under sanitizers, where .ci/run leaves them out to keep within its time.
long_tests = [
  'cli-strings',
  'language-bit_operators',
  'language-patterns',
  'language-unions',
  'language-weights',
  'lustre-suites',
  'opt-bits',
  'opt-scaling',
  'sampler-commands',
  'sampler-construction',
  'sampler-counts',
  'sampler-stimuli',
]

# Each folder adds cmocka programs, as a name and its files, and scripts that test the command.
unit_tests = {}
cli_tests = []
subdir('base')
subdir('terms')
subdir('analysis')
subdir('sat')
subdir('arith')
subdir('theories')
subdir('smt')
subdir('opt')
subdir('sampler')
subdir('machines')
subdir('dataflow')
subdir('smtlib')
subdir('rows')
subdir('schema')
subdir('promises')
subdir('language')
subdir('tune')
subdir('api')
subdir('stored')
subdir('cli')
subdir('hosts')
subdir('bindings')
subdir('parity')
subdir('limits')
subdir('fuzz')
subdir('faults')

foreach name, sources : unit_tests
  program = executable(
    'test-' + name,
    sources,
    dependencies: [layers_dependency, cmocka, libm],
    build_by_default: false,
  )
  test(
    name,
    program,
    suite: name in long_tests ? ['long'] : [],
    workdir: meson.project_source_root(),
    timeout: 300,
  )
endforeach
