test('udp wire', isolate,
     args: executable('udp_test', 'udp_test.cpp', 'udp_route_test.cpp', 'udp_stream_test.cpp',
                      'kernel_spy.cpp',
                      dependencies: [catch_dep, udp_wire_dep], override_options: test_options),
     suite: 'unit', timeout: 300)

# Linked before libibverbs, the test device takes its place as a preload would.
verbs_wire_test = executable('verbs_test', 'verbs_address_test.cpp', 'verbs_traffic_test.cpp',
                             'verbs_route_test.cpp', 'kernel_spy.cpp',
                             link_with: test_device, dependencies: [catch_dep, verbs_wire_dep],
                             override_options: test_options)
test('verbs wire', isolate, args: verbs_wire_test, env: {'UCX_LOG_LEVEL': 'info'},
     suite: ['unit', 'verbs'], timeout: 300)
