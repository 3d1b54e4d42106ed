# The package calls its own copy of the library through ctypes, so it needs no Python headers.
python = import('python').find_installation(pure: false)

shared_module(
  'sonde',
  name_suffix: 'so',
  link_whole: layers,
  dependencies: library_dependencies,
  install: true,
  install_dir: python.get_install_dir() / 'sonde',
)

python.install_sources(
  'sonde/__init__.py',
  'sonde/_adapter.py',
  'sonde/_context.py',
  'sonde/_errors.py',
  'sonde/_fill.py',
  'sonde/_given.py',
  'sonde/_library.py',
  'sonde/_machine.py',
  'sonde/_plugins.py',
  'sonde/_run.py',
  'sonde/_schema.py',
  'sonde/_seeds.py',
  'sonde/_show.py',
  'sonde/_solver.py',
  'sonde/_source.py',
  'sonde/_system.py',
  'sonde/_terms.py',
  'sonde/_values.py',
  'sonde/py.typed',
  subdir: 'sonde',
)
