test('put and get',
     executable('rma_test', 'rma_test.cpp', 'schedule_test.cpp',
                dependencies: [catch_dep, simulator_dep, rma_dep],
                override_options: test_options + one_unit),
     suite: 'unit', timeout: 600)
