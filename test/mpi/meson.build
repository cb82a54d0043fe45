# `checked['mpich']` and `checked['openmpi']`: one program, built for each MPI.
checked = {}
checked_parts = {}
foreach mpi, package : {'mpich': 'mpich', 'openmpi': 'ompi-c'}
  mpi_dep = declare_dependency(
    compile_args: ['-DMPICH_SKIP_MPICXX', '-DOMPI_SKIP_MPICXX'],
    dependencies: [dependency(package, include_type: 'system'), dependency('threads')])
  parts = static_library('checked-parts-' + mpi,
                         'collectives.cpp', 'one_sided.cpp', 'pattern.cpp', 'point_to_point.cpp',
                         dependencies: mpi_dep, override_options: ['optimization=1'])
  checked_parts += {mpi: declare_dependency(link_with: parts, dependencies: mpi_dep,
                                            include_directories: '.')}
  checked += {mpi: executable('checked-' + mpi, 'checked.cpp', dependencies: checked_parts[mpi],
                              override_options: ['optimization=1'])}
endforeach

stopped_rank = executable('stopped-rank', 'stopped_rank.c',
                          dependencies: dependency('mpich', include_type: 'system'))

ours = ['--library', libucshim]
lossy = ['--mtu', '1500', '--loss', '2']
small = ['--max-size', '300000']

# Each case is the runner's options and the program's.
mpi_cases = {
  'udp, 2 ranks': [[], []],
  'udp, 8 ranks': [['--ranks', '8'], []],
  'udp, threads': [[], ['threads']],
  'udp, loss, 2 ranks': [lossy, []],
  'udp, loss, 8 ranks': [lossy + ['--ranks', '8'], []],
  'udp, loss of single datagrams': [lossy + ['--no-offload'], []],
  'udp, small socket buffer': [['--env', 'UCSHIM_UDP_SOCKET_BUFFER=208k', '--ranks', '4'], small],
  'udp, two hosts': [['--hosts', '2', '--mtu', '9000', '--ranks', '4'], small],
  'udp, chosen over tcp': [['--tls', 'udp,tcp,self'], small],
}
foreach ranks : ['2', '8']
  on_stock = ['--transport', 'stock', '--ranks', ranks]
  mpi_cases += {
    # Stock MPICH can hang in MPI_Finalize over tcp.
    f'tcp, @ranks@ ranks': [on_stock + ['--tls', 'tcp,self', '--done-at', 'checked: passed'], []],
    f'shared memory, @ranks@ ranks': [on_stock + ['--tls', 'sm,self'], []],
  }
endforeach

jobs = {
  'ucx_info lists udp': ['--single', '--tls', 'udp', '--expect', 'Transport: udp\s+# +Device: lo',
                         '--', 'ucx_info', '-d'],
  # Open MPI's launcher does not start on a network without IPv4.
  'mpich, udp, IPv6': ['--mpi', 'mpich', '--hosts', '2', '--ipv6', '--expect', 'checked: passed',
                       '--', checked['mpich'], small],
}
foreach mpi, program : checked
  foreach name, case : mpi_cases
    jobs += {f'@mpi@, @name@': ['--mpi', mpi, '--expect', 'checked: passed', case[0],
                                '--', program, case[1]]}
  endforeach
endforeach

uct = ['-x', 'udp', '-d', 'lo']
foreach name, arguments : {
  'am_lat': uct + ['-D', 'short'],
  'am_bw': uct + ['-D', 'bcopy', '-s', '1024'],
  'tag_lat': [],
  'tag_bw': ['-s', '100000'],
  'stream_lat': ['-E', 'sleep'],
}
  jobs += {f'ucx_perftest @name@': ['--pair', '--tls', 'udp', '--expect', 'Final:', '--',
                                    'ucx_perftest', '-t', name, '-n', '200', '-w', '10', arguments]}
endforeach

foreach name, arguments : jobs
  test(name, run_job, args: ours + arguments, depends: wire_modules, suite: 'mpi', timeout: 300,
       is_parallel: false)
endforeach
