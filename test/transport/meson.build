node_dep = declare_dependency(
  link_with: [static_library('node', 'child.cpp', 'node.cpp', dependencies: headers_dep,
                             include_directories: include_directories('..'),
                             override_options: ['optimization=1']),
              libucshim],
  include_directories: include_directories('.'),
  dependencies: headers_dep)

transport_test = executable('transport_test', 'api_test.cpp', 'habits_test.cpp',
                            'ud_symbols_test.cpp', 'address_test.cpp', 'put_get_test.cpp',
                            dependencies: [catch_dep, node_dep], override_options: test_options)

# The test links no UCX, so loading libuct behind ours is what puts it under stock UCX.
foreach transport, device : {'udp': [], 'ud_verbs': [test_device.full_path()]}
  foreach where, stock : {'alone': [], 'under stock UCX': ['libuct.so.0']}
    test(f'@transport@ @where@', isolate,
         args: ['env', 'LD_PRELOAD=' + ':'.join([libucshim.full_path()] + device + stock),
                transport_test],
         env: {'TEST_TRANSPORT': transport}, depends: [wire_modules, test_device],
         suite: 'transport', timeout: 600, is_parallel: false)
  endforeach
endforeach

test('stock\'s ud_verbs, left in place', isolate,
     args: ['env', 'LD_PRELOAD=' + ':'.join([libucshim.full_path(), test_device.full_path(),
                                             'libuct.so.0']),
            transport_test, '[forwarded]'],
     env: {'TEST_TRANSPORT': 'ud_verbs', 'UCSHIM_UD_VERBS': 'n'},
     depends: [wire_modules, test_device], suite: 'transport', timeout: 600)

test('the registration cache', isolate,
     args: ['env', 'LD_PRELOAD=' + ':'.join([libucshim.full_path(), test_device.full_path(),
                                             'libuct.so.0']),
            executable('pinning_test', 'pinning_test.cpp', link_with: test_device,
                       dependencies: [catch_dep, node_dep], override_options: test_options)],
     env: {'TEST_TRANSPORT': 'ud_verbs'}, depends: wire_modules, suite: 'transport', timeout: 600)

test('the scheduling policy',
     executable('scheduling_policy_test', 'scheduling_policy_test.cpp',
                '../../lib/transport/scheduling_policy.cpp', dependencies: [base_dep, catch_dep],
                override_options: test_options),
     suite: 'unit')

test('the status publisher', isolate,
     args: executable('status_publisher_test', 'status_publisher_test.cpp',
                      dependencies: [transport_dep, catch_dep], override_options: test_options),
     env: {'LIBRARY_FOLDER': meson.project_build_root() / 'abi'},
     depends: wire_modules, suite: 'transport')

realtime_test = executable('realtime_test', 'realtime_test.cpp',
                           dependencies: [base_dep, catch_dep, node_dep],
                           override_options: test_options)
foreach transport, device : {'udp': [], 'ud_verbs': [test_device.full_path()]}
  test(f'@transport@ under real-time scheduling', isolate,
       args: ['env', 'LD_PRELOAD=' + ':'.join([libucshim.full_path()] + device), realtime_test],
       env: {'TEST_TRANSPORT': transport}, depends: [wire_modules, test_device],
       suite: 'transport', timeout: 60, is_parallel: false)
endforeach

test('udp on real networks', isolate,
     args: executable('network_test', 'network_test.cpp', dependencies: [catch_dep, node_dep],
                      override_options: test_options),
     depends: wire_modules, suite: 'transport', timeout: 600, is_parallel: false)

test('threads under ThreadSanitizer', find_program('under-tsan'),
     args: meson.current_build_dir() / 'tsan', suite: 'transport', timeout: 1200,
     is_parallel: false)
