executable('bench_containers', 'containers.cpp',
           include_directories: include_directories('../../include'),
           dependencies: [dependency('benchmark'), dependency('dl')])
