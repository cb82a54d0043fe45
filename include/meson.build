# Two packages. `ucshim` is for programs that also use a UCX: it has only the headers that upstream
# does not install, since the inline code in the others differs by version. `ucshim-standalone`
# has them all.
private_upstream_headers = [
  'ucs/datastruct/arbiter.h',
  'ucs/datastruct/conn_match.h',
  'ucs/datastruct/frag_list.h',
  'uct/ib/ud/base/ud_iface.h',
]
install_headers(private_upstream_headers, subdir: 'ucshim', preserve_path: true)
foreach folder : ['ucs', 'uct']
  install_subdir(folder, install_dir: get_option('includedir') / 'ucshim-standalone')
endforeach

# An MPI program calls nothing of ours itself, so --as-needed would drop the library. The flags
# that prevent it are one word, because CMake and Meson sort separate words apart.
keep_linked = '-Wl,--push-state,--no-as-needed,@0@,--pop-state'

pkgconfig = import('pkgconfig')
descriptions = {
  'ucshim': 'Reliable datagram transports and containers, in front of an installed UCX',
  'ucshim-standalone': 'The UCT API over UDP and verbs UD, with no UCX installed',
}
foreach name, description : descriptions
  pkgconfig.generate(
    name: name,
    description: description,
    subdirs: name,
    libraries: [keep_linked.format('${libdir}/libucshim.so'), '-Wl,-rpath,${libdir}',
                '-L${libdir}', '-lucshim'])
endforeach

# The same two for a Meson project that has us as a subproject.
linked_dep = declare_dependency(
  link_with: libucshim,
  link_args: keep_linked.format(libucshim.full_path()),
  sources: wire_modules)
meson.override_dependency('ucshim-standalone', declare_dependency(
  dependencies: linked_dep, include_directories: '.'))
# Searched last, our headers supply only what stock's lack.
meson.override_dependency('ucshim', declare_dependency(
  dependencies: linked_dep, compile_args: '-idirafter' + meson.current_source_dir()))
