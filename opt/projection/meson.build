library_sources += files(
  'domain.c',
  'eliminate.c',
  'pumping.c',
  'region.c',
)
