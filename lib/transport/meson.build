transport_sources = files(
  'address.cpp', 'background.cpp', 'dispatcher.cpp', 'endpoint.cpp', 'exit_duty.cpp',
  'interface.cpp', 'operations.cpp',
)

transport_dep = declare_dependency(
  link_with: static_library('transport', transport_sources,
                            dependencies: [protocol_dep, host_dep]),
  dependencies: [protocol_dep, host_dep])
