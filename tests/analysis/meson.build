unit_tests += {'analysis': files('analysis.c')}
