# The harnesses have a `main` of their own, so the linker leaves the command's in the archive.
command = static_library(
  'command',
  objects: sonde.extract_objects(cli_sources),
  pic: false,
  build_by_default: false,
)
harnesses = declare_dependency(
  sources: files(
    'answers.c',
    'calls.c',
    'command.c',
    'logs.c',
    'models.c',
    'mutate.c',
    'problems.c',
    'schemas.c',
    'trial.c',
    'windows.c',
  ),
  link_with: command,
  dependencies: [layers_dependency, cli_dependencies],
)

if get_option('fuzz')
  executable('fuzzer', 'libfuzzer.c', dependencies: harnesses, link_args: '-fsanitize=fuzzer')
else
  replay = executable(
    'test-fuzz',
    'replay.c',
    dependencies: [harnesses, cmocka],
    build_by_default: false,
  )
  test('fuzz', replay, workdir: meson.project_source_root(), timeout: 300)
endif
