test('containers',
     executable('containers_test', 'containers_test.cpp',
                dependencies: [containers_dep, catch_dep, cpp.find_library('rapidcheck')],
                override_options: test_options),
     env: {'RC_PARAMS': 'seed=1 max_success=200'}, suite: 'unit', timeout: 300)
