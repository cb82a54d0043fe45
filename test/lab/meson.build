lab_switch = executable('lab-switch', 'switch.cpp',
                        dependencies: [headers_dep, dependency('nlohmann_json')],
                        override_options: ['optimization=1'])

test('a port in virtual time',
     executable('port_test', 'port_test.cpp', dependencies: [headers_dep, catch_dep],
                override_options: test_options),
     suite: 'lab')

test('TCP and MPI through the switch', find_program('python3'),
     args: [files('lab_test.py'), '--verbose'],
     env: {'PYTHONPATH': meson.current_source_dir() / '../support',
           'PYTHONDONTWRITEBYTECODE': '1',
           'SWITCH': lab_switch.full_path(),
           'LIBRARY': libucshim.full_path(),
           'CHECKED': checked['mpich'].full_path()},
     depends: [lab_switch, libucshim, wire_modules, checked['mpich']],
     suite: 'lab', timeout: 400, is_parallel: false)

# One row for each pattern. Only a failure counts, and no figure.
if get_option('benchmarks')
  test('every benchmark pattern runs', find_program('../../tools/bench/run'),
       args: ['stream_lossy', 'beside_cubic_ecn_1', 'incast_8', 'send_then_compute',
              'ping_beside_bulk', 'sleeping_workers', 'put_flush_verbs', 'bursts', 'halo_26',
              'wavefront', 'empty_progress_8', '--build', meson.project_build_root(), '--no-build',
              '--only', 'ours', '--mpi', 'mpich', '--seconds', '0.02', '--set', 'ranks=3',
              '--set', 'workers=3', '--set', 'size=1024'],
       env: {'PYTHONDONTWRITEBYTECODE': '1'},
       depends: [bench_programs, lab_switch, libucshim, wire_modules, test_device],
       suite: 'lab', timeout: 700, is_parallel: false)
endif
