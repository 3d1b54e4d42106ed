# Checkers for builds with assertions. They include only base/ and terms/, so they can share no
# code with what they check. Each layer hands them its clauses and lemmas in their own plain form.
library_sources += files('gates.c', 'rup.c')
subdir('arith')
subdir('equality')
subdir('formulas')
