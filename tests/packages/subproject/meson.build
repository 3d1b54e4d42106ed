# A user's project, with sonde's source archive unpacked as subprojects/sonde.
project('host', 'c')
executable('example', 'example.c', dependencies: dependency('sonde', fallback: 'sonde'))
