full_sources += files('classes.c', 'columns.c', 'completion.c', 'expressions.c', 'groups.c', 'report.c', 'rows.c')
full_sources += files('suite.c', 'survey.c')
