subdir('ucshim')
if get_option('benchmarks')
  subdir('bench')
endif
