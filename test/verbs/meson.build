# Jobs on the test device: with ourselves, with stock peers, on faulty HCAs and under Valgrind.

uct_peers = executable('uct_peers', 'uct_peers.cpp',
                       dependencies: [dependency('ucx-uct'), dependency('ucx-ucs')],
                       override_options: test_options)

on_verbs = [uct_peers, 'ud_verbs', 'test0:1']
both_passed = ['--expect', '(?s)(uct_peers: passed.*){2}']
passed = ['--expect', 'checked: passed']
small = ['--max-size', '300000']
roce = ['--env', 'TEST_DEVICE_ROCE=y']
# The device reports what it lost. A short tick keeps stock's own recovery from taking minutes.
lossy = ['--env', 'TEST_DEVICE_LOSS=1', '--env', 'TEST_DEVICE_REORDER=1',
         '--env', 'TEST_DEVICE_REPORT=y', '--expect', 'lost=[1-9]', '--expect-resends']
quick_stock = ['--env', 'UCX_UD_TIMER_TICK=200us']

# Each case is the runner's options and the program's.
own_cases = {
  'InfiniBand': [[], []],
  'RoCE, loss, 4 ranks': [roce + lossy + ['--ranks', '4', '--env', 'TEST_DEVICE_JUNK_GRH=y'], small],
  'a small HCA that reads late, 4 ranks': [
    ['--ranks', '4', '--env', 'TEST_DEVICE_LATE_READ=y', '--env', 'TEST_DEVICE_MAX_INLINE=0',
     '--env', 'TEST_DEVICE_MAX_SGE=1', '--env', 'TEST_DEVICE_MAX_WR=256'], small],
  'failed completions': [
    ['--env', 'TEST_DEVICE_FAIL_SEND=300', '--env', 'TEST_DEVICE_FAIL_RECV=700',
     '--expect', 'restart 2 of the queue pair'], small],
}

jobs = {}
foreach mpi, program : checked
  foreach name, case : own_cases
    jobs += {f'@mpi@, @name@': ['--mpi', mpi, passed, case[0], '--', program, case[1]]}
  endforeach
endforeach

jobs += {'UCT between two of ours, loss': ['--pair', lossy, both_passed, '--', on_verbs]}

memcheck = ['valgrind', '--quiet', '--error-exitcode=1', '--fair-sched=yes', '--leak-check=full',
            '--show-leak-kinds=definite', '--errors-for-leak-kinds=definite',
            '--suppressions=' + meson.current_source_dir() / 'memcheck.supp']
jobs += {
  'memcheck on ud_verbs': ['--pair', roce, lossy, both_passed, '--', memcheck, on_verbs],
  'memcheck on udp': ['--pair', '--transport', 'udp', '--loss', '1', both_passed,
                      '--', memcheck, uct_peers, 'udp', 'lo'],
}

beside_stock = {}
foreach network, conditions : {'no loss': [], 'loss': roce + lossy + quick_stock}
  foreach mpi, rank : {'mpich': '0', 'openmpi': '1'}
    beside_stock += {f'@mpi@, rank @rank@ ours, @network@':
                     ['--mpi', mpi, '--only-ranks', rank, conditions, passed,
                      '--', checked[mpi], small]}
  endforeach
  beside_stock += {f'UCT, @network@':
                   ['--pair', '--only-ranks', '0', conditions, both_passed, '--', on_verbs]}
endforeach

# Each group is a prefix for names, a runner, its first arguments, and its jobs.
groups = [['', run_job, [], jobs], ['beside stock 1.13, ', run_job, [], beside_stock]]
if find_program('micromamba', required: false).found()
  groups += [['beside stock 1.22, ', find_program('with-ucx'), ['1.22'], beside_stock]]
  # Only MPICH: the other programs need a newer API.
  under_1_9 = {}
  foreach name : ['mpich, rank 0 ours, no loss', 'mpich, rank 0 ours, loss']
    under_1_9 += {name: beside_stock[name]}
  endforeach
  groups += [['beside stock 1.9, ', find_program('with-ucx'), ['1.9'], under_1_9]]
else
  warning('The tests beside stock UCX 1.9 and 1.22 are left out: they need micromamba.')
endif

on_device = ['--library', libucshim, '--preload', test_device, '--transport', 'ud_verbs']
foreach group : groups
  foreach name, arguments : group[3]
    test(group[0] + name, group[1], args: group[2] + on_device + arguments,
         depends: wire_modules, suite: 'verbs', timeout: 600, is_parallel: false)
  endforeach
endforeach

setting_ranges = executable('setting_ranges_test', 'setting_ranges_test.cpp',
                            dependencies: [base_dep, catch_dep, node_dep],
                            override_options: test_options)
foreach transport : ['udp', 'ud_verbs']
  test(f'the range of each setting on @transport@', isolate,
       args: ['env', 'LD_PRELOAD=' + test_device.full_path(), setting_ranges],
       env: {'TEST_TRANSPORT': transport, 'UCX_LOG_LEVEL': 'info'},
       depends: [wire_modules, test_device], suite: 'verbs', timeout: 600)
endforeach
