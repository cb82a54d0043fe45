abi_folder = meson.project_source_root() / 'abi'
include_folder = meson.project_source_root() / 'include'

# Nothing in the test calls libucs by name, so the linker must be told to keep it.
stock_flavours = executable(
  'stock_flavours_test', 'stock_flavours_test.cpp',
  objects: libucshim.extract_objects('arbiter.cpp', 'conn_match.cpp', 'frag_list.cpp'),
  include_directories: include_directories('../../abi'),
  dependencies: [containers_dep, stock_dep, catch_dep],
  link_args: '-Wl,--push-state,--no-as-needed,-lucs,--pop-state',
  override_options: test_options)
test('containers under each build of stock UCX', stock_flavours, suite: 'abi')

games = executable('games_through_c', 'games_through_c.cpp',
                   include_directories: include_directories('..', '../../include'),
                   link_with: libucshim, override_options: test_options)

foreach script, arguments : {
  'compare_headers.py': [include_folder, abi_folder / 'upstream_differences.txt'],
  'compile_headers': [include_folder],
  'check_exports': [libucshim, export_list],
  'baseline': ['check', libucshim],
  'run_example': [libucshim],
  'upstream_tests': [libucshim],
  'compare_behaviour': [libucshim, games],
}
  test(script, find_program(script), args: arguments, suite: 'abi', timeout: 900,
       env: {'PYTHONDONTWRITEBYTECODE': '1'})
endforeach

run_target('abi-baseline', command: [find_program('baseline'), 'update', libucshim])
