api_tests = ['bits', 'commands', 'errors', 'loader', 'machine', 'misuse', 'plugin_faults', 'plugins']
foreach name : api_tests + ['rows', 'shrink', 'solving']
  unit_tests += {'api-' + name: files(name + '.c')}
endforeach

# Sanitizers add symbols and globals of their own.
if get_option('b_sanitize') == 'none' and objcopy.found()
  test(
    'api-library',
    find_program('python3'),
    args: ['-B', files('test_library.py')],
    env: {'SONDE_LIBRARIES': meson.project_build_root() / 'include'},
    depends: [shared_sonde, static_sonde],
    timeout: 120,
  )
endif
