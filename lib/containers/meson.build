# xxHash is compiled in from its header.
xxhash_dep = dependency('libxxhash').partial_dependency(compile_args: true, includes: true)

containers_dep = declare_dependency(
  link_with: static_library('containers', 'arbiter.cpp', 'conn_match.cpp', 'frag_list.cpp',
                            dependencies: [base_dep, xxhash_dep]),
  dependencies: base_dep)
