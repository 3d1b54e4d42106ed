# It needs all that the tests of the bindings do.
if not is_variable('ruby') or not ruby.found()
  subdir_done()
endif

ask = executable('ask', 'ask.c', dependencies: sonde_dependency, build_by_default: false)
test(
  'parity',
  python,
  args: files('test_doors.py'),
  env: on_this_build['env'] + {'SONDE': sonde.full_path(), 'ASK': ask.full_path()},
  depends: [shared_sonde, sonde, ask],
  timeout: 600,
)
test(
  'parity-imports',
  python,
  args: files('test_imports.py'),
  env: on_this_build['env'] + {'SONDE': sonde.full_path()},
  depends: [shared_sonde, sonde],
  timeout: 120,
)
test(
  'parity-schemas',
  python,
  args: files('test_schemas.py'),
  env: on_this_build['env'] + {'SONDE': sonde.full_path(), 'ASK': ask.full_path()},
  depends: [shared_sonde, sonde, ask],
  timeout: 120,
)
test(
  'parity-run',
  python,
  args: files('test_run.py'),
  env: on_this_build['env'] + {'SONDE': sonde.full_path()},
  depends: [shared_sonde, sonde],
  timeout: 120,
)
test(
  'parity-logs',
  python,
  args: files('test_logs.py'),
  env: on_this_build['env'] + {'SONDE': sonde.full_path()},
  depends: [shared_sonde, sonde],
  timeout: 120,
)
test(
  'parity-online',
  python,
  args: files('test_online.py'),
  env: on_this_build['env'] + {'SONDE': sonde.full_path()},
  depends: [shared_sonde, sonde],
  timeout: 120,
)
