# The programs that run.py drives, each with its files.
programs = []
foreach name, sources : {
  'bench-machines': ['machines.c'],
  'scaling-api': ['scaling_api.c'],
  'tiny-sonde': ['tiny.c', 'tiny_sonde.c'],
}
  programs += executable(name, sources, dependencies: layers_dependency, build_by_default: false)
endforeach

programs += executable('measure', 'measure.c', build_by_default: false)
alias_target('benchmarks', programs)
