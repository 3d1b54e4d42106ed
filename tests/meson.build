cmocka = dependency('cmocka', required: false)
if not cmocka.found()
  subdir_done()
endif

# Each folder adds cmocka programs, as a name and its files, and scripts that test the command.
unit_tests = {}
cli_tests = []
subdir('base')
subdir('terms')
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
subdir('language')
subdir('api')
subdir('cli')
subdir('bindings')
subdir('limits')
subdir('fuzz')

foreach name, sources : unit_tests
  program = executable(
    'test-' + name,
    sources,
    dependencies: [layers_dependency, cmocka, libm],
    build_by_default: false,
  )
  test(name, program, workdir: meson.project_source_root(), timeout: 300)
endforeach
