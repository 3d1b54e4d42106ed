full_sources += files(
  'language.c',
)
subdir('dimacs')
subdir('lustre')
subdir('machines')
subdir('patterns')
subdir('rows')
subdir('schema')
subdir('smtlib')
subdir('sonde')
subdir('suites')
subdir('text')
