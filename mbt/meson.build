subdir('machines')
subdir('dataflow')
