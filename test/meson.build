assert(ibverbs_dep.found(), 'The tests need libibverbs, and the option verbs not disabled.')

catch2 = dependency('catch2', include_type: 'system')
if catch2.version().version_compare('>=3')
  catch_dep = declare_dependency(
    include_directories: include_directories('.', 'catch_v3'),
    dependencies: dependency('catch2-with-main', include_type: 'system'))
else
  catch_dep = declare_dependency(
    link_with: static_library('catch_main', 'catch_main.cpp', dependencies: catch2,
                              override_options: ['optimization=0']),
    include_directories: include_directories('.'),
    dependencies: catch2)
endif

# Catch2's macros compile several times faster unoptimised; the code under test stays optimised.
test_options = ['optimization=0']

subdir('device')
subdir('support')
subdir('base')
subdir('containers')
subdir('protocol')
subdir('rma')
subdir('wire')
subdir('transport')
if not get_option('stock_tests')
  subdir_done()
endif

subdir('fuzz')
subdir('abi')
subdir('mpi')
subdir('lab')
subdir('stock')
subdir('applications')
subdir('cli')
subdir('verbs')
subdir('ucp')
subdir('networks')
subdir('guest')
