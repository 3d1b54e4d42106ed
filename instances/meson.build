full_sources += files('claims.c', 'json_values.c', 'keywords.c', 'unevaluated.c')
