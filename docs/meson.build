# The manual, the man page and shell completion. The command writes the last two itself.
data = get_option('datadir')
install_data('../README.md', '../CHANGELOG.md', install_dir: data / 'doc/sonde')
install_subdir('../docs', install_dir: data / 'doc/sonde', exclude_files: 'meson.build')
install_subdir('../examples', install_dir: data / 'doc/sonde')

generated = {
  'man': ['sonde.1', get_option('mandir') / 'man1'],
  'bash': ['sonde', data / 'bash-completion/completions'],
  'zsh': ['_sonde', data / 'zsh/site-functions'],
  'fish': ['sonde.fish', data / 'fish/vendor_completions.d'],
}
foreach kind, place : meson.can_run_host_binaries() ? generated : {}
  custom_target(
    'generate-' + kind,
    command: [sonde, '--generate', kind],
    capture: true,
    output: place[0],
    install: true,
    install_dir: place[1],
  )
endforeach
