# These tests run the commands within their own process, so they take all of them but `main`.
command_files = []
foreach file : cli_sources
  if fs.name(file) != 'main.c'
    command_files += file
  endif
endforeach

limits = executable(
  'test-limits',
  files('commands.c', 'library.c', 'limits.c', 'trial.c'),
  objects: sonde.extract_objects(command_files),
  c_args: '-Wno-missing-field-initializers',
  dependencies: [layers_dependency, cmocka, cli_dependencies],
  build_by_default: false,
)
test('limits', limits, workdir: meson.project_source_root(), timeout: 300)

foreach name : ['depth', 'sizes', 'streams']
  test(
    'limits-' + name,
    python,
    args: ['-B', files('test_' + name + '.py')],
    env: {'SONDE': sonde.full_path(), 'SONDE_SANITIZERS': get_option('b_sanitize')},
    depends: sonde,
    timeout: 600,
  )
endforeach
