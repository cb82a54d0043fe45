simulator_dep = declare_dependency(
  link_with: static_library('simulator', 'ledger.cpp', 'network.cpp', 'process.cpp',
                            'simulated_link.cpp', 'stock_peer.cpp',
                            include_directories: '..', dependencies: protocol_dep,
                            override_options: ['optimization=2']),
  include_directories: '..',
  dependencies: protocol_dep)

simulate = executable('simulate', 'schedule.cpp', 'simulate.cpp', dependencies: simulator_dep,
                      override_options: ['optimization=2'])
test('random schedules', simulate, args: '5000', suite: 'unit', timeout: 600)

test('protocol stories',
     executable('protocol_test', 'batching_test.cpp', 'bulk_path_test.cpp', 'congestion_test.cpp',
                'delivery_test.cpp', 'fast_path_test.cpp',
                'fragments_test.cpp', 'identity_test.cpp', 'liveness_test.cpp', 'paths_test.cpp',
                dependencies: [catch_dep, simulator_dep], override_options: test_options + one_unit),
     suite: 'unit', timeout: 600)

test('protocol classes',
     executable('classes_test', 'completions_test.cpp', 'congestion_controller_test.cpp',
                'connection_test.cpp',
                'loss_recovery_test.cpp', 'packetizer_test.cpp', 'receive_queue_test.cpp',
                'send_queue_test.cpp', dependencies: [catch_dep, simulator_dep],
                override_options: test_options + one_unit),
     suite: 'unit')

# On its own, because it replaces operator new.
test('memory running out',
     executable('shortage_test', 'shortage_test.cpp', dependencies: [catch_dep, simulator_dep],
                override_options: test_options),
     suite: 'unit', timeout: 600)
