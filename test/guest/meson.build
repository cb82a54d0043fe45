guest_wire_test = executable('wire_test', 'wire_test.cpp', dependencies: [catch_dep, verbs_wire_dep],
                             override_options: test_options)

# The guest takes every core that it can get.
test('soft-roce', find_program('run-guest'),
     args: [files('cases.py'), '--wire-test', guest_wire_test, '--library', libucshim,
            '--mpich', checked['mpich'], '--openmpi', checked['openmpi']],
     depends: wire_modules, suite: 'guest', is_parallel: false, timeout: 960)
