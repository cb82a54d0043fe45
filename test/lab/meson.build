lab_switch = executable('lab-switch', 'switch.cpp',
                        dependencies: [headers_dep, dependency('nlohmann_json')],
                        override_options: ['optimization=1'])

test('the lab: a port in virtual time',
     executable('port_test', 'port_test.cpp', dependencies: [headers_dep, catch_dep],
                override_options: test_options),
     suite: 'lab')

test('the lab: TCP and MPI through the switch', find_program('python3'),
     args: [files('lab_test.py'), '--verbose'],
     env: {'PYTHONPATH': meson.current_source_dir() / '../support',
           'PYTHONDONTWRITEBYTECODE': '1',
           'SWITCH': lab_switch.full_path(),
           'LIBRARY': libucshim.full_path(),
           'CHECKED': checked['mpich'].full_path()},
     depends: [lab_switch, libucshim, wire_modules, checked['mpich']],
     suite: 'lab', timeout: 400, is_parallel: false)
