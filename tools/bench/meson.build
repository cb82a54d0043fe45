executable('bench_containers', 'containers.cpp',
           include_directories: include_directories('../../include'),
           dependencies: [dependency('benchmark'), dependency('dl')])
foreach limit : ['bare_containers', 'empty_arbiter']
  shared_module(limit, limit + '.cpp', cpp_args: ['-fvisibility=default', '-falign-functions=64'],
                include_directories: include_directories('../../include'))
endforeach

bench_programs = []
foreach mpi, package : {'mpich': 'mpich', 'openmpi': 'ompi-c'}
  foreach program : ['mpi_speed', 'mpi_patterns']
    bench_programs += executable(
      f'@program@-@mpi@', program + '.cpp',
      cpp_args: ['-DMPICH_SKIP_MPICXX', '-DOMPI_SKIP_MPICXX'],
      dependencies: [dependency(package, include_type: 'system'), dependency('threads')])
  endforeach
endforeach

bench_programs += executable('bare_sockets', 'bare_sockets.cpp', dependencies: headers_dep)
foreach program : ['footprint', 'empty_progress']
  bench_programs += executable(program, program + '.cpp', dependencies: dependency('ucx-uct'))
endforeach
bench_programs += executable('sleeping_workers', 'sleeping_workers.cpp',
                             dependencies: [dependency('ucx'), dependency('threads')])
