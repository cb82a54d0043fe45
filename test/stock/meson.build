test('the worker and the async context with no host',
     executable('worker_test', 'worker_test.cpp', dependencies: [stock_dep, catch_dep],
                override_options: test_options),
     suite: 'stock')

build_folder = meson.project_build_root()
host_needs = [libucshim, wire_modules, test_device, checked['mpich'], stopped_rank]

# Each case is a script and its arguments after the build folder.
host_cases = {
  'loading': ['loading', []],
  'alone': ['alone', []],
  'UCX 1.13': ['on-ucx', 'debian'],
  'newer and mixed UCX': ['unsupported', 'pretended'],
  'a snapshot of UCX': ['snapshot', []],
  'packaging': ['packaging', []],
}

in_ci = run_command('printenv', 'CI', check: false).stdout().strip() == 'true'
if find_program('micromamba', required: in_ci).found()
  host_cases += {
    'UCX 1.9': ['unsupported', '1.9'],
    'UCX 1.12': ['on-ucx', '1.12'],
    'UCX 1.22': ['on-ucx', '1.22'],
    'promises under UCX 1.12': ['promises', '1.12'],
    'promises under UCX 1.22': ['promises', '1.22'],
  }
else
  warning('The tests under UCX 1.9, 1.12 and 1.22 are left out: they need micromamba.')
endif

foreach name, case : host_cases
  test(name, find_program(case[0]), args: [build_folder, case[1]], depends: host_needs,
       suite: 'stock', timeout: 1200, is_parallel: false)
endforeach

run_target('every-ucx', command: [find_program('every-ucx'), build_folder], depends: host_needs)
