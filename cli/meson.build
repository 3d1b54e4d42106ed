cli_sources = files(
  'boundary.c',
  'bounds.c',
  'check.c',
  'completion.c',
  'conflict.c',
  'draw.c',
  'encoding.c',
  'enumerate.c',
  'extremes.c',
  'flags.c',
  'generate.c',
  'help.c',
  'input.c',
  'invalid.c',
  'lustre.c',
  'lustre_claims.c',
  'lustre_read.c',
  'lustre_write.c',
  'machine.c',
  'main.c',
  'mutate.c',
  'output.c',
  'program.c',
  'sample.c',
  'sample_jobs.c',
  'signals.c',
  'simulate.c',
  'solve.c',
  'summary.c',
  'tests.c',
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
