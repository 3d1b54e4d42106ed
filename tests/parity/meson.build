# It needs all that the tests of the bindings do.
if not is_variable('ruby') or not ruby.found()
  subdir_done()
endif

ask = executable('ask', 'ask.c', dependencies: sonde_dependency, build_by_default: false)
foreach name : ['doors', 'imports', 'logs', 'online', 'run', 'schemas']
  test(
    'parity-' + name,
    python,
    args: files('test_' + name + '.py'),
    env: on_this_build['env'] + {'SONDE': sonde.full_path(), 'ASK': ask.full_path()},
    depends: [shared_sonde, sonde, ask],
    timeout: 600,
  )
endforeach
