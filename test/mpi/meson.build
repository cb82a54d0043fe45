# `checked['mpich']` and `checked['openmpi']`: one program, built for each MPI.
checked = {}
foreach mpi, package : {'mpich': 'mpich', 'openmpi': 'ompi-c'}
  checked += {mpi: executable(
    'checked-' + mpi,
    'checked.cpp', 'collectives.cpp', 'one_sided.cpp', 'pattern.cpp', 'point_to_point.cpp',
    cpp_args: ['-DMPICH_SKIP_MPICXX', '-DOMPI_SKIP_MPICXX'],
    dependencies: [dependency(package, include_type: 'system'), dependency('threads')],
    override_options: ['optimization=1'])}
endforeach
