# A preloaded object fixes which copy of each dependency the whole process gets, so everything
# that we load into a job carries its own hidden C++ runtime.
self_contained_link_args = ['-static-libstdc++', '-static-libgcc', '-Wl,--exclude-libs,ALL',
                            '-Wl,--gc-sections']

# Compiles a target as one unit, so that its files inline into each other and share the cost of
# their headers.
one_unit = ['unity=on', 'unity_size=100']

fmt_headers = dependency('fmt').partial_dependency(compile_args: true, includes: true)
cpp.has_header('tl/expected.hpp', required: true)
headers_dep = declare_dependency(
  include_directories: include_directories('..', '../../include'),
  link_with: static_library('format', 'format.cpp', dependencies: fmt_headers),
  dependencies: [dependency('boost', version: '>=1.81'), fmt_headers,
                 dependency('threads')])

base_dep = declare_dependency(
  link_with: static_library('base', 'buffer.cpp', 'log.cpp', 'parse.cpp', 'setting_table.cpp',
                            'settings.cpp', 'status.cpp', dependencies: headers_dep,
                            override_options: one_unit),
  dependencies: headers_dep)
