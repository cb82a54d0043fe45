# A verbs device in shared memory; options.hpp says how to use it.
test_device = shared_library(
  'test_device', 'fabric.cpp', 'options.cpp', 'probes.cpp', 'queues.cpp', 'verbs.cpp',
  dependencies: [headers_dep, dependency('libibverbs').partial_dependency(includes: true)],
  cpp_args: ['-fvisibility=default', '-fno-semantic-interposition'],
  link_args: [self_contained_link_args,
              '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map'],
  link_depends: 'exports.map')
