# What a program that embeds the library, or runs the command, may rely on.
test(
  'hosts-signals',
  python,
  args: ['-B', files('test_signals.py')],
  env: {'SONDE': sonde.full_path()},
  depends: sonde,
  timeout: 300,
)

if add_languages('cpp', required: false, native: false)
  throwing_host = executable(
    'test-throwing-host',
    'throwing_host.cpp',
    dependencies: [sonde_dependency, cmocka],
    build_by_default: false,
  )
  test('hosts-exceptions', throwing_host, timeout: 300)
else
  unavailable_tests += {'hosts-exceptions': 'a C++ compiler'}
endif
