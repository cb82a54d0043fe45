udp_wire_dep = declare_dependency(
  link_with: static_library(
    'udp_wire',
    'address.cpp', 'devices.cpp', 'packet_stream.cpp', 'path.cpp', 'poller.cpp', 'port.cpp',
    'provider.cpp', 'receiver.cpp', 'router.cpp', 'sender.cpp', 'socket.cpp', 'stack_id.cpp',
    'streams.cpp', 'tcp_stream.cpp', 'udp_wire.cpp',
    override_options: one_unit,
    cpp_args: '-DXXH_INLINE_ALL',
    dependencies: [netlink_dep, dependency('libxxhash').partial_dependency(includes: true)]),
  dependencies: netlink_dep)

udp_module = shared_module(
  'udp', 'module.cpp',
  name_prefix: '',
  dependencies: udp_wire_dep,
  link_args: self_contained_link_args,
  install: true,
  install_dir: get_option('libdir') / 'ucshim')
wire_module_targets += udp_module
