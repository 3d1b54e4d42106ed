unit_tests += {'rows-writing': files('writing.c')}
