subdir('ucshim')
subdir('modulefile')
if get_option('benchmarks')
  subdir('bench')
endif
