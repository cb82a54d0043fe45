# A preloaded object fixes which copy of each dependency the whole process gets, so everything
# that we load into a job carries its own hidden C++ runtime.
self_contained_link_args = ['-static-libstdc++', '-static-libgcc', '-Wl,--exclude-libs,ALL',
                            '-Wl,--gc-sections']

# Compiles a target as one unit, so that its files inline into each other and share the cost of
# their headers.
one_unit = ['unity=on', 'unity_size=100']

# fmt is compiled in from its headers: the system's libfmt would bring its C++ runtime along.
fmt_headers = declare_dependency(
  compile_args: '-DFMT_HEADER_ONLY',
  dependencies: dependency('fmt', version: '>=9', include_type: 'system').partial_dependency(
    compile_args: true, includes: true))
cpp.has_header('tl/expected.hpp', required: true)
# This header came with Boost 1.81. Newer Mesons do not find a Boost that is headers alone.
boost_headers = (cpp.has_header('boost/unordered/unordered_flat_map.hpp') ? declare_dependency()
                 : dependency('boost', version: '>=1.81', include_type: 'system'))
headers_dep = declare_dependency(
  include_directories: include_directories('..', '../../include'),
  dependencies: [boost_headers, fmt_headers, dependency('threads'), dependency('dl')])

base_dep = declare_dependency(
  link_with: static_library('base', 'buffer.cpp', 'log.cpp', 'parse.cpp', 'setting_table.cpp',
                            'settings.cpp', 'status.cpp', dependencies: headers_dep,
                            override_options: one_unit),
  dependencies: headers_dep)
