unit_tests += {
  'machines': files('behaviour.c'),
  'machines-random': files('random.c', 'toy.c'),
}
cli_tests += files('test_commands.py', 'test_language.py', 'test_verdicts.py')
