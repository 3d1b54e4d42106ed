library_sources += files(
  '../../terms/strings/build.c',
  '../../terms/strings/derive.c',
  '../../terms/strings/evaluate.c',
  '../../terms/strings/match.c',
  '../../terms/strings/regex.c',
  '../../terms/strings/search.c',
  '../../terms/strings/translate.c',
  'automaton.c',
  'paths.c',
  'regular.c',
  'strings.c',
)
