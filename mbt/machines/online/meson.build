full_sources += files(
  'campaign.c',
  'crossing.c',
  'cues.c',
  'dialogue.c',
  'forecast.c',
  'shrink_log.c',
  'walk.c',
)
