library_sources += files(
  'decision_diagram.c',
  'hit_and_run.c',
  'measure.c',
  'proposal.c',
  'proposal_blocks.c',
  'rejection.c',
)
