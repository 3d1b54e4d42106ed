library_sources += files(
  'domain.c',
  'eliminate.c',
  'polyhedron.c',
  'pumping.c',
  'witness.c',
)
