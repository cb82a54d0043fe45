# A preloaded object fixes which copy of each dependency the whole process gets, so everything
# that we load into a job carries its own hidden C++ runtime.
self_contained_link_args = ['-static-libstdc++', '-static-libgcc', '-Wl,--exclude-libs,ALL',
                            '-Wl,--gc-sections']

cpp.has_header('tl/expected.hpp', required: true)
headers_dep = declare_dependency(
  include_directories: include_directories('..', '../../include'),
  compile_args: ['-DFMT_HEADER_ONLY'],
  dependencies: [dependency('boost', version: '>=1.81'),
                 dependency('fmt').partial_dependency(compile_args: true, includes: true),
                 dependency('threads')])

base_dep = declare_dependency(
  link_with: static_library('base', 'buffer.cpp', 'log.cpp', 'parse.cpp', 'setting_table.cpp',
                            'settings.cpp', 'status.cpp', dependencies: headers_dep),
  dependencies: headers_dep)
