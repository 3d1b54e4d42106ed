# The command once more, reading and writing memory.
redirected_cli = static_library(
  'redirected-cli',
  cli_sources,
  c_args: ['-include', meson.current_source_dir() / 'redirect.h'],
  dependencies: layers_dependency,
  build_by_default: false,
)
harnesses = declare_dependency(
  sources: files('calls.c', 'command.c', 'models.c', 'mutate.c', 'problems.c', 'trial.c'),
  link_with: redirected_cli,
  dependencies: [layers_dependency, dependency('threads')],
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
