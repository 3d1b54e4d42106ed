cli_sources += files('flags.c', 'help.c', 'input.c', 'main.c', 'output.c', 'signals.c', 'solve.c')

# Loading shared libraries takes longer than solving a small problem, so the command is linked
# statically where it can be. Sanitizers need dynamic linking.
cli_dependencies = [dependency('threads')]
cli_link_args = []
if get_option('b_sanitize') == 'none' and cc.links(
  '#include <gmp.h>\nint main(void) { return !gmp_version; }',
  args: ['-static', '-lgmp', '-pthread'],
  name: 'a static program with GMP',
)
  cli_link_args += ['-static', '-lgmp', '-lm']
  foreach needed : library_dependencies
    cli_dependencies += needed.partial_dependency(compile_args: true, includes: true)
  endforeach
else
  cli_dependencies += library_dependencies
endif

# The root makes the program, so that it lands at the top of the build folder.
cli_arguments = {
  'sources': cli_sources,
  'objects': layers.extract_all_objects(recursive: false),
  'include_directories': root,
  'dependencies': cli_dependencies,
  'link_args': cli_link_args,
  'install': true,
}
