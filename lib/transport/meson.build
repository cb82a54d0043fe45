transport_sources = files(
  'address.cpp', 'background.cpp', 'background_thread.cpp', 'component.cpp', 'config.cpp',
  'directory.cpp', 'dispatcher.cpp', 'endpoint.cpp', 'interface.cpp', 'memory_domain.cpp',
  'modules.cpp', 'operations.cpp', 'process_duties.cpp', 'registration_cache.cpp',
  'scheduling_policy.cpp', 'takeover.cpp', 'thread_priority.cpp',
  'status_publisher.cpp', 'tcp_first.cpp', 'device_list.cpp', 'idle_interface.cpp', 'udp_offer.cpp',
  'ucp_interfaces.cpp', 'estimates.cpp', 'interface_closing.cpp',
)

transport_dep = declare_dependency(
  link_with: static_library('transport', transport_sources,
                            dependencies: [rma_dep, stock_dep], override_options: one_unit),
  dependencies: [rma_dep, stock_dep])
