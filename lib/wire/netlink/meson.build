libnl_dep = dependency('libnl-route-3.0', include_type: 'system')

netlink_dep = declare_dependency(
  link_with: static_library('netlink', 'netlink.cpp', 'route_cache.cpp',
                            override_options: one_unit, dependencies: [base_dep, libnl_dep]),
  dependencies: [base_dep, libnl_dep])
