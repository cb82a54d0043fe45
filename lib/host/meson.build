host_dep = declare_dependency(
  link_with: static_library('host', 'async.cpp', 'host.cpp', 'library.cpp', 'worker.cpp',
                            dependencies: base_dep),
  dependencies: base_dep)
