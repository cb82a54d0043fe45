cli_python = find_program('python3')

cli_environment = {
  'PYTHONPATH': meson.current_source_dir() / '../support',
  'PYTHONDONTWRITEBYTECODE': '1',
  'PROGRAM': ucshim_command.full_path(),
  'LIBRARY': libucshim.full_path(),
  'DEVICE': test_device.full_path(),
  'CHECKED_MPICH': checked['mpich'].full_path(),
  'CHECKED_OPENMPI': checked['openmpi'].full_path(),
  'INSTALLED_LIBDIR': get_option('libdir'),
}

foreach name : ['check', 'info', 'launchers', 'ping', 'run', 'setup', 'top', 'usage']
  test('ucshim ' + name, cli_python, args: [files(name + '_test.py'), '--verbose'],
       env: cli_environment,
       depends: [ucshim_command, libucshim, wire_modules, test_device, checked['mpich'],
                 checked['openmpi']],
       suite: 'cli', timeout: 600, is_parallel: name not in ['check', 'launchers', 'ping', 'top'])
endforeach
