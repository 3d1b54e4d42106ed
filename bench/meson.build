# Each entry of `benchmarks` is a program that prints its own report; run.py runs them all.
programs = []
foreach name, sources : benchmarks
  programs += executable(
    'bench-' + name,
    sources,
    dependencies: layers_dependency,
    build_by_default: false,
  )
endforeach

programs += executable(
  'tiny-sonde',
  'tiny.c',
  'tiny_sonde.c',
  dependencies: layers_dependency,
  build_by_default: false,
)
programs += executable(
  'scaling-api',
  'scaling_api.c',
  dependencies: layers_dependency,
  build_by_default: false,
)
programs += executable('measure', 'measure.c', build_by_default: false)
alias_target('benchmarks', programs)
