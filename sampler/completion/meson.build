library_sources += files(
  'completer.c',
  'excerpt.c',
  'key_listing.c',
  'keys.c',
  'piece.c',
)
