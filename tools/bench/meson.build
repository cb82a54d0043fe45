executable('bench_containers', 'containers.cpp',
           include_directories: include_directories('../../include'),
           dependencies: [dependency('benchmark'), dependency('dl')])
foreach limit : ['bare_containers', 'empty_arbiter']
  shared_module(limit, limit + '.cpp', cpp_args: ['-fvisibility=default', '-falign-functions=64'],
                include_directories: include_directories('../../include'))
endforeach

foreach mpi, package : {'mpich': 'mpich', 'openmpi': 'ompi-c'}
  executable('mpi_speed-' + mpi, 'mpi_speed.cpp',
             cpp_args: ['-DMPICH_SKIP_MPICXX', '-DOMPI_SKIP_MPICXX'],
             dependencies: dependency(package, include_type: 'system'))
endforeach

executable('bare_udp', 'bare_udp.cpp', dependencies: headers_dep)
executable('footprint', 'footprint.cpp', dependencies: dependency('ucx-uct'))
