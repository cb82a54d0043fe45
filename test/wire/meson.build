test('udp wire', isolate,
     args: executable('udp_test', 'udp_test.cpp', dependencies: [catch_dep, udp_wire_dep],
                      override_options: test_options),
     suite: 'unit', timeout: 300)
