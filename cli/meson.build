cli_sources = files(
  'arguments.c',
  'completion.c',
  'encoding.c',
  'files.c',
  'generate.c',
  'help.c',
  'loader.c',
  'logs.c',
  'main.c',
  'process.c',
  'program.c',
  'repeat.c',
  'sample_jobs.c',
  'signals.c',
  'terminal.c',
  'tested_program.c',
)

cli_dependencies = [dependency('threads'), dependency('iconv'), gmp]

# The root makes the program, so that it lands at the top of the build folder.
cli_arguments = {
  'sources': cli_sources,
  'objects': layers.extract_all_objects(recursive: true),
  'include_directories': root,
  'dependencies': cli_dependencies,
  'build_by_default': not meson.is_subproject(),
  'install': not meson.is_subproject(),
}
