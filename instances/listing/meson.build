full_sources += files(
  'classes.c', 'columns.c', 'derivatives.c', 'diagrams.c', 'extremes.c', 'inspector.c', 'lister.c',
  'novelty.c', 'number_lists.c', 'outline.c', 'parts.c', 'scalar_lists.c', 'scopes.c', 'suites.c',
  'value_sets.c',
)
