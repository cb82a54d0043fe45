rma_sources = files('channel.cpp', 'fetcher.cpp', 'region_table.cpp', 'stream_server.cpp',
                    'transfers.cpp')

rma_dep = declare_dependency(
  link_with: static_library('rma', rma_sources, dependencies: protocol_dep,
                            override_options: one_unit),
  dependencies: protocol_dep)
