# Always shared, because it must match the node's own providers.
ibverbs_dep = dependency('libibverbs', include_type: 'system', static: false,
                         required: get_option('verbs'))
summary('ud_verbs', ibverbs_dep.found(), bool_yn: true)
if not ibverbs_dep.found()
  subdir_done()
endif

verbs_wire_dep = declare_dependency(
  link_with: static_library(
    'verbs_wire',
    'address.cpp', 'gid_table.cpp', 'handle_request.cpp', 'handles.cpp', 'hca.cpp',
    'performance.cpp', 'port.cpp', 'provider.cpp', 'queue_pair.cpp', 'receive_queue.cpp',
    'router.cpp', 'send_queue.cpp', 'verbs_wire.cpp',
    override_options: one_unit,
    dependencies: [netlink_dep, ibverbs_dep]),
  dependencies: [netlink_dep, ibverbs_dep])

verbs_module = shared_module(
  'verbs', 'module.cpp',
  name_prefix: '',
  dependencies: verbs_wire_dep,
  link_args: self_contained_link_args,
  install: true,
  install_dir: get_option('libdir') / 'ucshim')
wire_module_targets += verbs_module
