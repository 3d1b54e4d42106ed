library_sources += files(
  'algebra.c',
  'bisect.c',
  'derive.c',
  'hypotheses.c',
  'multiply.c',
  'polynomial.c',
  'relax.c',
  'residues.c',
  'squares.c',
)
