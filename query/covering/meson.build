full_sources += files('combinations.c', 'covering.c', 'greedy.c', 'ledger.c', 'nogoods.c')
full_sources += files('moves.c', 'oracle.c', 'outside.c', 'summary.c', 'shrink.c', 'sums.c', 'survey.c', 'tabulate.c')
