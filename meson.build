project(
  'sonde',
  'c',
  version: '0.1.0',
  meson_version: '>= 1.0',
  default_options: ['c_std=c11', 'optimization=2', 'debug=false', 'b_ndebug=true', 'warning_level=2'],
)

cc = meson.get_compiler('c')

# Fused multiply-adds would make sampled rows depend on the machine. With a section per function,
# the shared library can drop what only the command uses.
add_project_arguments(
  '-D_POSIX_C_SOURCE=200809L',
  '-DSONDE_VERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments('-ffp-contract=off', '-ffunction-sections', '-fdata-sections'),
  cc.get_supported_arguments('-Wshadow=local', '-Wstrict-prototypes', '-Wvla'),
  language: 'c',
)

# These keep the library under a megabyte. Failures use longjmp, so only debuggers read unwind tables.
if not get_option('debug')
  add_project_arguments(
    cc.get_supported_arguments('-fno-asynchronous-unwind-tables', '-fno-unwind-tables'),
    cc.get_supported_arguments('-falign-jumps=1'),
    language: 'c',
  )
endif

# A subproject's default options are ignored, and a failed assertion would end its host.
if meson.is_subproject()
  add_project_arguments('-DNDEBUG', language: 'c')
endif

root = include_directories('.', 'include')
gmp = dependency('gmp', required: get_option('gmp'))
library_dependencies = [gmp]

# Each layer adds its files. A layer includes only those before it.
library_sources = []
subdir('base')
subdir('terms')
subdir('sat')
subdir('theories')
subdir('smt')
subdir('opt')
subdir('sampler')
subdir('mbt')
subdir('formats')
subdir('api')

# For the library's size too, the folders in which a run spends little of its time are compiled
# at -Os, and the rest at no more than -O2.
is_optimised = get_option('optimization') in ['2', '3']
fs = import('fs')
compact_folders = ['formats/sonde', 'formats/machines', 'formats/lustre', 'mbt/machines']
fast_sources = []
compact_sources = []
foreach source : library_sources
  if fs.name(fs.parent(fs.parent(source))) / fs.name(fs.parent(source)) in compact_folders
    compact_sources += source
  else
    fast_sources += source
  endif
endforeach

layer_arguments = {
  'include_directories': root,
  'dependencies': library_dependencies,
  'gnu_symbol_visibility': 'hidden',
  'pic': true,
}
compact = static_library(
  'sonde-compact',
  compact_sources,
  override_options: is_optimised ? ['optimization=s'] : [],
  kwargs: layer_arguments,
)

# The command and the tests use the layers directly.
layers = static_library(
  'sonde-layers',
  fast_sources,
  objects: compact.extract_all_objects(recursive: false),
  override_options: is_optimised ? ['optimization=2'] : [],
  kwargs: layer_arguments,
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
subdir('cli')
sonde = executable('sonde', kwargs: cli_arguments)
meson.override_find_program('sonde', sonde)
if not meson.is_subproject()
  libm = cc.find_library('m', required: false)
  subdir('docs')
  subdir('tests')
  subdir('bench')
endif
