driven = []
foreach mpi, parts : checked_parts
  driven += executable('driven-' + mpi, 'driven.cpp', dependencies: parts,
                       override_options: ['optimization=1'])
endforeach

needs = [libucshim, wire_modules, driven, ucp_peers]
releases = ['1.13']
if find_program('micromamba', required: in_ci).found()
  releases += '1.22'
else
  warning('The tests of networks under UCX 1.22 are left out: they need micromamba.')
endif

foreach release : releases
  test(f'networks with faults, UCX @release@', find_program('run'),
       args: [build_folder, '--ucx', release],
       depends: needs, suite: 'networks', timeout: 1200, is_parallel: false)
  test(f'random networks, UCX @release@', find_program('sweep'),
       args: [build_folder, '4', '15', '--ucx', release],
       depends: needs, suite: 'networks', timeout: 1200, is_parallel: false)
endforeach

# One group for each way of measuring. Only a failure counts, and no figure.
if get_option('benchmarks')
  test('the benchmarks of paths and bulk run', find_program('../../tools/bench/run'),
       args: ['lost_link', 'killed_peer', 'udp_blocked', 'computing_target',
              '--build', build_folder, '--no-build', '--only', 'ours', '--mpi', 'mpich',
              '--seconds', '0.02', '--repeats', '1'],
       env: {'PYTHONDONTWRITEBYTECODE': '1'},
       depends: [needs, bench_programs], suite: 'networks', timeout: 700, is_parallel: false)
endif
