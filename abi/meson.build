abi_sources = files(
  'arbiter.cpp',
  'component.cpp',
  'config.cpp',
  'conn_match.cpp',
  'ep.cpp',
  'frag_list.cpp',
  'iface.cpp',
  'memory.cpp',
  'memory_domain.cpp',
  'names.cpp',
  'refusals.cpp',
  'ucp_ep.cpp',
  'ud_iface.cpp',
  'worker.cpp',
)

export_list = files('exports.map')

# The export list alone decides what is visible. Stock UCX keeps pointers to our functions, so the
# library is never unloaded. The debug information is what the ABI baseline is checked against.
# The shortest functions take a few cycles, and more if they span two cache lines.
libucshim = shared_library(
  'ucshim', abi_sources,
  cpp_args: ['-fvisibility=default', '-g', '-falign-functions=64'],
  dependencies: [containers_dep, transport_dep],
  link_args: self_contained_link_args + [
    '-Wl,-z,nodelete', '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map'],
  link_depends: export_list,
  version: meson.project_version(),
  install: true)

# The build tree is laid out as an install is, with the wire modules in a folder beside the library.
wire_modules = custom_target(
  'wire_modules',
  input: wire_module_targets,
  output: 'ucshim',
  command: ['install', '-D', '--target-directory=@OUTPUT@', '@INPUT@'],
  build_by_default: true)
