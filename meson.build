project('ucshim', 'cpp', 'c',
        version: '0.1.0',
        license: 'BSD-3-Clause',
        meson_version: '>=1.0',
        default_options: ['cpp_std=c++20', 'c_std=gnu11', 'buildtype=release', 'warning_level=2',
                          'pkgconfig.relocatable=true'])

cpp = meson.get_compiler('cpp')

add_project_arguments('-DUCSHIM_VERSION="@0@"'.format(meson.project_version()),
                      '-DUCSHIM_VALGRIND=@0@'.format(get_option('valgrind').to_int()),
                      '-fvisibility=hidden', '-fvisibility-inlines-hidden',
                      '-fno-plt', '-fno-tree-slp-vectorize', '-Wno-missing-field-initializers',
                      language: 'cpp')

subdir('lib')
subdir('abi')
subdir('include')
subdir('tools')
install_data('LICENSE', install_dir: get_option('datadir') / 'doc/ucshim')
if get_option('tests')
  subdir('test')
endif
