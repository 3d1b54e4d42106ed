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

test('python', find_program('python3'), args: files('test_python.py'), kwargs: on_this_build)

pytest = find_program('pytest-3', 'pytest', required: false)
if pytest.found()
  test('python-example', pytest, args: ['-p', 'no:cacheprovider', 'examples/pytest'], kwargs: on_this_build)
endif

ruby = find_program('ruby', required: false)
if ruby.found()
  test('ruby', ruby, args: ['-w', files('ruby_test.rb')], kwargs: on_this_build)
  test('ruby-example', ruby, args: 'examples/minitest/subscription_test.rb', kwargs: on_this_build)
endif
