# libsonde. Only what sonde.h declares is visible; every other symbol is hidden when compiled.
install_headers('sonde.h')

shared_sonde = shared_library(
  'sonde',
  link_whole: layers,
  dependencies: library_dependencies,
  version: meson.project_version(),
  soversion: 0,
  install: true,
)

linked_by_default = shared_sonde

# Hidden symbols stay global in an archive, where they could clash with the caller's. So the
# static library is one object, in which they have been made local. That takes machine code,
# so link-time optimisation is finished while the objects are joined.
objcopy = find_program('objcopy', required: false)
if objcopy.found()
  join = [cc.cmd_array(), '-r', '-nostdlib']
  if cc.get_id() == 'gcc'
    join += '-flinker-output=nolto-rel'
  elif get_option('b_lto')
    join += '-flto'
  endif
  joined = custom_target(
    input: layers,
    output: 'joined.o',
    command: [join, '-o', '@OUTPUT@', '-Wl,--whole-archive', '@INPUT@'],
  )
  sealed = custom_target(
    input: joined,
    output: 'sealed.o',
    command: [objcopy, '--localize-hidden', '@INPUT@', '@OUTPUT@'],
  )
  static_sonde = static_library('sonde', sealed, dependencies: library_dependencies, install: true)
  if get_option('default_library') == 'static'
    linked_by_default = static_sonde
  endif
endif

import('pkgconfig').generate(
  shared_sonde,
  description: 'An SMT solver for test data',
  libraries_private: library_dependencies,
)

sonde_dependency = declare_dependency(link_with: linked_by_default, include_directories: '.')
meson.override_dependency('sonde', sonde_dependency)
