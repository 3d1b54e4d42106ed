full_sources += files(
  'dataflow_read.c',
  'dataflow_write.c',
  'file.c',
  'machine_read.c',
  'machine_write.c',
)
