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

# Debian's modules are for Debian's Python, which need not be the first on the path.
python_with = {}
foreach module, wanted : {'faker': 'Faker', 'jsonschema': 'Draft202012Validator'}
  foreach name : ['python3', '/usr/bin/python3']
    candidate = find_program(name, required: false)
    probe = 'from @0@ import @1@'.format(module, wanted)
    if candidate.found() and run_command(candidate, '-c', probe, check: false).returncode() == 0
      python_with += {module: candidate}
      break
    endif
  endforeach
endforeach

# Each folder adds cmocka programs, as a name and its files, and scripts that test the command.
unit_tests = {}
cli_tests = []
# Tests that cannot run here, each with what it lacks. They show as skipped.
unavailable_tests = {}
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
subdir('tools')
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

foreach name, need : unavailable_tests
  test(name, find_program('sh'), args: ['-c', 'echo "it needs $0"; exit 77', need])
endforeach
