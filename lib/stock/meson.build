stock_dep = declare_dependency(
  link_with: static_library('stock', 'async.cpp', 'stock.cpp', 'layouts.cpp', 'library.cpp',
                            'old_abi.cpp', 'peer_errors.cpp', 'unmappings.cpp', 'variables.cpp',
                            'worker.cpp', dependencies: base_dep, override_options: one_unit),
  dependencies: base_dep)
