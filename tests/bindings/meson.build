# The bindings run from their sources, on the library of this build. An interpreter cannot load one
# that has sanitizers.
if get_option('b_sanitize') != 'none' or not gmp.found()
  subdir_done()
endif

source = meson.project_source_root()
on_this_build = {
  'env': {
    'SONDE_LIBRARY': shared_sonde.full_path(),
    'PYTHONPATH': source / 'bindings/python',
    'PYTHONDONTWRITEBYTECODE': '1',
    'RUBYLIB': source / 'bindings/ruby/lib',
  },
  'depends': shared_sonde,
  'workdir': source,
  'timeout': 120,
}

foreach name : ['commands', 'fill', 'host', 'plugins', 'shrink', 'solver', 'terms']
  test('python-' + name, python, args: files('test_' + name + '.py'), kwargs: on_this_build)
endforeach

if 'faker' in python_with
  test('python-shop', python_with['faker'], args: files('test_shop.py'), kwargs: on_this_build)
else
  unavailable_tests += {'python-shop': 'Faker'}
endif

pytest = find_program('pytest-3', 'pytest', required: false)
if pytest.found()
  test('python-example', pytest, args: ['-p', 'no:cacheprovider', 'examples/pytest'], kwargs: on_this_build)
else
  unavailable_tests += {'python-example': 'pytest'}
endif

ruby = find_program('ruby', required: false)
if ruby.found()
  foreach name : ['commands', 'fill', 'host', 'shrink', 'solver', 'terms']
    test('ruby-' + name, ruby, args: ['-w', files(name + '_test.rb')], kwargs: on_this_build)
  endforeach
  test('ruby-example', ruby, args: 'examples/minitest/subscription_test.rb', kwargs: on_this_build)
else
  unavailable_tests += {'ruby': 'Ruby', 'parity': 'Ruby'}
endif
