catch_dep = declare_dependency(
  link_with: static_library('catch_main', 'catch_main.cpp', dependencies: dependency('catch2'),
                            override_options: ['optimization=0']),
  include_directories: include_directories('.'),
  dependencies: dependency('catch2'))

# Catch2's macros compile several times faster unoptimised; the code under test stays optimised.
test_options = ['optimization=0']

subdir('device')
subdir('support')
subdir('base')
subdir('containers')
subdir('protocol')
subdir('fuzz')
subdir('wire')
subdir('transport')
subdir('abi')
subdir('mpi')
subdir('lab')
subdir('stock')
subdir('applications')
subdir('cli')
subdir('verbs')
subdir('ucp')
subdir('guest')
