# Debian's own binaries, each judged by its own check: the MPI, the verdict, the command.
applications = {
  'hpcc': ['openmpi', 'Success=1', files('hpcc')],
  'LAMMPS': ['openmpi', '(?m)^energy is conserved', ['lmp', '-log', 'none', '-in', files('melt.lammps')]],
  'NetPIPE': ['mpich', '(Integrity check passed\n[^I]*){36}',
              ['NPmpich2', '-i', '-n', '10', '-u', '1048576', '-o', '/dev/null']],
}

on_device = ['--transport', 'ud_verbs', '--preload', test_device]
wires = {
  'udp': [],
  'udp, 1% loss': ['--mtu', '1500', '--loss', '1'],
  'ud_verbs': on_device,
  'ud_verbs, 1% loss': on_device + ['--env', 'TEST_DEVICE_LOSS=1', '--expect-resends'],
}

foreach name, application : applications
  foreach wire, options : wires
    test(f'@name@, @wire@', run_job,
         args: ['--library', libucshim, '--mpi', application[0], '--expect', application[1], options,
                '--', application[2]],
         depends: wire_modules, suite: 'applications', timeout: 300, is_parallel: false)
  endforeach
endforeach
