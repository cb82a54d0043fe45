test('the worker and the async context with no stock UCX',
     executable('worker_test', 'worker_test.cpp', dependencies: [stock_dep, catch_dep],
                override_options: test_options),
     suite: 'stock')

build_folder = meson.project_build_root()
stock_needs = [libucshim, wire_modules, test_device, checked['mpich'], stopped_rank]

# Each case is a script and its arguments after the build folder.
stock_cases = {
  'loading': ['loading', []],
  'alone': ['alone', []],
  'UCX 1.13': ['on-ucx', 'debian'],
  'older, newer and mixed UCX': ['unsupported', []],
  'a snapshot of UCX': ['snapshot', []],
  'packaging': ['packaging', []],
}

in_ci = run_command('printenv', 'CI', check: false).stdout().strip() == 'true'
if find_program('micromamba', required: in_ci).found()
  stock_cases += {
    'UCX 1.9': ['on-ucx', '1.9'],
    'UCX 1.12': ['on-ucx', '1.12'],
    'UCX 1.22': ['on-ucx', '1.22'],
    'promises under UCX 1.9': ['promises', '1.9'],
    'promises under UCX 1.12': ['promises', '1.12'],
    'promises under UCX 1.22': ['promises', '1.22'],
  }
else
  warning('The tests under UCX 1.9, 1.12 and 1.22 are left out: they need micromamba.')
endif

foreach name, case : stock_cases
  test(name, find_program(case[0]), args: [build_folder, case[1]], depends: stock_needs,
       suite: 'stock', timeout: 1200, is_parallel: false)
endforeach

run_target('every-ucx', command: [find_program('every-ucx'), build_folder], depends: stock_needs)
