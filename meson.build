project(
  'sonde',
  'c',
  version: '0.2.0',
  meson_version: '>= 1.0',
  default_options: ['c_std=c11', 'optimization=2', 'debug=false', 'b_ndebug=true', 'warning_level=2'],
)

cc = meson.get_compiler('c')
fs = import('fs')

# Fused multiply-adds would make sampled rows depend on the machine. The unwind tables let a
# host's exceptions and profiler pass through the library, also where they are not the default.
add_project_arguments(
  '-D_POSIX_C_SOURCE=200809L',
  '-DSONDE_VERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments('-ffp-contract=off', '-fasynchronous-unwind-tables'),
  cc.get_supported_arguments('-Wshadow=local', '-Wstrict-prototypes', '-Wvla'),
  language: 'c',
)

# A subproject's default options are ignored, and a failed assertion would end its host.
if meson.is_subproject()
  add_project_arguments('-DNDEBUG', language: 'c')
endif

is_core = get_option('modules') == 'core'
if is_core
  add_project_arguments('-DSONDE_CORE', language: 'c')
endif

root = include_directories('.', 'include')
gmp = dependency('gmp', required: get_option('gmp'))
library_dependencies = [gmp]

# Each layer adds its files to one of these lists. A layer includes only those before it.
library_sources = []  # the core: the solver, the optimiser and the sampler
full_sources = []  # readers, test generation and commands
core_only_sources = []
subdir('base')
subdir('terms')
subdir('checkers')
subdir('analysis')
subdir('sat')
subdir('theories')
subdir('smt')
subdir('opt')
subdir('sampler')
subdir('query')
subdir('mbt')
subdir('formats')
subdir('instances')
subdir('script')
subdir('tune')
subdir('commands')
subdir('api')

# The command and the tests use the layers directly.
layers = static_library(
  'sonde-layers',
  library_sources + (is_core ? core_only_sources : full_sources),
  include_directories: root,
  dependencies: library_dependencies,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
layers_dependency = declare_dependency(
  link_with: layers,
  include_directories: root,
  dependencies: library_dependencies,
)

if get_option('python')
  subdir('bindings/python')
  subdir_done()
endif

subdir('include')
if is_core
  subdir_done()
endif

subdir('cli')
sonde = executable('sonde', kwargs: cli_arguments)
meson.override_find_program('sonde', sonde)
if not meson.is_subproject()
  libm = cc.find_library('m', required: false)
  subdir('docs')
  subdir('tests')
  subdir('bench')
endif
