library_sources += files(
  'arrangement.c',
  'choice_of_engine.c',
  'decision_diagram.c',
  'hit_and_run.c',
  'measure.c',
  'proposal.c',
  'proposal_blocks.c',
  'rejection.c',
)
