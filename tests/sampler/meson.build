unit_tests += {
  'sampler': files('test_engines.c'),
  'sampler-logic': files('test_logic.c'),
  'sampler-random': files('test_random.c'),
  'sampler-watch': files('test_watch.c'),
}
cli_tests += files(
  'test_commands.py',
  'test_construction.py',
  'test_counts.py',
  'test_fill.py',
  'test_random_counts.py',
  'test_shapes.py',
  'test_stimuli.py',
)
