# The file finds the prefix from its own place, so that an install can move.
modulefiles = get_option('modulefilesdir')
assert(not modulefiles.startswith('/'), 'modulefilesdir must be relative to the prefix.')
to_prefix = '..'
foreach folder : modulefiles.strip('/').split('/')
  to_prefix = to_prefix / '..'
endforeach

configure_file(
  input: 'ucshim.tcl.in',
  output: meson.project_version(),
  configuration: {'VERSION': meson.project_version(), 'TO_PREFIX': to_prefix,
                  'BINDIR': get_option('bindir'), 'LIBDIR': get_option('libdir')},
  install_dir: modulefiles / 'ucshim')
