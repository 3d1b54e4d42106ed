cli_sources = files(
  'boundary.c',
  'bounds.c',
  'check.c',
  'completion.c',
  'conflict.c',
  'draw.c',
  'enumerate.c',
  'extremes.c',
  'flags.c',
  'generate.c',
  'help.c',
  'input.c',
  'invalid.c',
  'lustre.c',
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

# Loading shared libraries takes longer than solving a small problem, so the command is linked
# statically where it can be. Sanitizers need dynamic linking.
cli_dependencies = [dependency('threads')]
cli_link_args = gmp.found() ? ['-static', '-lgmp'] : ['-static']
if get_option('b_sanitize') == 'none' and cc.links(
  'int main(void) { return 0; }',
  args: cli_link_args + ['-pthread'],
  name: 'a static program',
)
  cli_dependencies += gmp.partial_dependency(compile_args: true, includes: true)
else
  cli_link_args = []
  cli_dependencies += gmp
endif

# The root makes the program, so that it lands at the top of the build folder.
cli_arguments = {
  'sources': cli_sources,
  'objects': layers.extract_all_objects(recursive: true),
  'include_directories': root,
  'dependencies': cli_dependencies,
  'link_args': cli_link_args,
  'build_by_default': not meson.is_subproject(),
  'install': not meson.is_subproject(),
}
