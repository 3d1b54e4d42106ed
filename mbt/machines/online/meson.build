full_sources += files(
  'borrow.c',
  'campaign.c',
  'crossing.c',
  'cues.c',
  'dialogue.c',
  'forecast.c',
  'shrink_log.c',
  'walk.c',
)
