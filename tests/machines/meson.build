unit_tests += {
  'machines': files('behaviour.c'),
  'machines-faults': files('faults.c', 'toy.c'),
  'machines-random': files('random.c', 'toy.c'),
}
cli_tests += files('test_commands.py', 'test_mutation.py', 'test_language.py', 'test_verdicts.py')
