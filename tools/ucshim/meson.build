cpp.has_header('CLI/App.hpp', required: true)
# Before glibc 2.34, openpty has a library of its own.
libutil = cpp.find_library('util', static: false, required: false)

# The command needs only the way from one folder to the other. The prefix stays out of it where it
# can: conda rewrites that in a binary, and pads it with zeros that a std::string would keep.
bindir = get_option('bindir')
libdir = get_option('libdir')
root = (bindir.startswith('/') or libdir.startswith('/')) ? get_option('prefix') : '/'

ucshim_command = executable(
  'ucshim',
  'info.cpp', 'installation.cpp', 'main.cpp', 'local_ucx.cpp',
  'check/check.cpp', 'check/coordinator.cpp', 'check/findings.cpp', 'check/host_list.cpp',
  'check/member.cpp',
  'ping/bandwidth.cpp', 'ping/control.cpp', 'ping/ping.cpp', 'ping/probes.cpp', 'ping/session.cpp',
  'run/launch.cpp', 'run/mca_files.cpp', 'run/relay.cpp', 'run/run.cpp', 'run/supervisor.cpp',
  'run/tally.cpp',
  'top/ranks.cpp', 'top/screen.cpp', 'top/top.cpp',
  cpp_args: ['-DUCSHIM_BINDIR="@0@"'.format(root / bindir),
             '-DUCSHIM_LIBDIR="@0@"'.format(root / libdir)],
  dependencies: [transport_dep, dependency('nlohmann_json'),
                 libutil],
  override_options: one_unit + ['optimization=1'],  # Its fast paths are the library's.
  install: true)

install_man('ucshim.1')
