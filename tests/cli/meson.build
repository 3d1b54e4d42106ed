cli_tests += files(
  'test_cover.py',
  'test_cover_search.py',
  'test_dimacs.py',
  'test_encodings.py',
  'test_patterns.py',
  'test_program.py',
  'test_proof.py',
  'test_protocol.py',
  'test_run.py',
  'test_run_machines.py',
  'test_schema_listing.py',
  'test_schema_check.py',
  'test_schema_rules.py',
  'test_schema_sample.py',
  'test_schema_scalars.py',
  'test_schema_search.py',
  'test_strings.py',
  'test_trace.py',
  'test_types.py',
)

cli_tests += files('../../examples/redis/test_redis.py')

# This one has Python's jsonschema as its referee.
if 'jsonschema' in python_with
  test(
    'cli-schema_edges',
    python_with['jsonschema'],
    args: ['-B', files('test_schema_edges.py')],
    env: {'SONDE': sonde.full_path()},
    depends: sonde,
    timeout: 600,
  )
else
  unavailable_tests += {'cli-schema_edges': 'jsonschema 4'}
endif

# Each of the command's tests is a unittest script that finds it in the variable SONDE.
python = find_program('python3')
foreach script : cli_tests
  test_name = fs.name(fs.parent(script)) + '-' + fs.stem(script).replace('test_', '')
  test(
    test_name,
    python,
    suite: test_name in long_tests ? ['long'] : [],
    args: ['-B', script],
    env: {'SONDE': sonde.full_path(), 'SONDE_SANITIZERS': get_option('b_sanitize')},
    depends: sonde,
    workdir: meson.project_source_root(),
    timeout: 600,
  )
endforeach
