# UCP beyond MPI: clients and servers that connect by socket address.

ucp_dep = dependency('ucx')
ucp_peers = executable('ucp_peers', 'exchange.cpp', 'ucp_peers.cpp', 'worker.cpp',
                       dependencies: ucp_dep, override_options: ['optimization=1'])

pair = ['--pair', '--hosts', '2', '--library', libucshim, '--timeout', '120']
peers = ['--expect', '(?s)(ucp_peers: passed.*){2}', '--', ucp_peers]
# Connecting alone takes a few messages.
busy = ['--expect', 'ucshim transport=\S+ device=\S+ messages=\d{3}']
udp_offered = ['--tls', '^sm']
dual_stack = ['--ipv6', '--dual-stack-server', '--env', 'LISTEN_AT=::']
# The connection manager needs tcp, until the two ends have chosen again. The test device's
# events do not cross network namespaces.
on_verbs = ['--transport', 'ud_verbs', '--preload', test_device, '--tls', 'ud_v,tcp',
            '--hosts', '1', busy]

on_every_release = {
  'udp': [busy],
  'udp beside tcp': [udp_offered, busy],
  'udp offered to a stock server': [udp_offered, '--transport', 'stock', '--only-ranks', '1'],
  'udp offered to a stock client': [udp_offered, '--transport', 'stock', '--only-ranks', '0'],
  'ud_verbs': [on_verbs],
  'ud_verbs with a stock server': [on_verbs, '--only-ranks', '1'],
  'ud_verbs with a stock client': [on_verbs, '--only-ranks', '0'],
}
# Each release scores devices in its own way.
ranking = {'udp beside link-local interfaces that lead nowhere': [busy, '--dead-link-local']}
on_one_release = {
  'udp with loss': [busy, '--loss', '2', '--no-offload'],
  'udp from an IPv6 host to a dual-stack one': [busy, dual_stack],
  'udp to an IPv6 listener, where tcp has IPv4': [udp_offered, busy, dual_stack, '--hosts', '1'],
  'udp where /proc/sys is hidden': [udp_offered, busy, '--hide', '/proc/sys'],
}

# Each release is its runner, that one's first arguments, and its jobs.
releases = {'1.13': [run_job, [], on_every_release + ranking + on_one_release]}
if find_program('micromamba', required: in_ci).found()
  with_ucx = find_program('../verbs/with-ucx')
  releases += {
    '1.12': [with_ucx, ['1.12'], on_every_release],
    '1.22': [with_ucx, ['1.22'], on_every_release + ranking],
  }
else
  warning('The UCP tests under UCX 1.12 and 1.22 are left out: they need micromamba.')
endif

foreach version, release : releases
  foreach name, arguments : release[2]
    test(f'UCP @version@, @name@', release[0], args: release[1] + pair + arguments + peers,
         depends: wire_modules, suite: 'ucp', timeout: 600, is_parallel: false)
  endforeach
endforeach

# libucx-dev's example, unmodified. Its warnings are not ours.
example_source = '/usr/share/doc/libucx-dev/examples/ucp_client_server.c'
if not import('fs').exists(example_source)
  assert(not in_ci, example_source + ' is missing: does dpkg exclude /usr/share/doc?')
  warning('The tests of ucp_client_server are left out: they need', example_source)
  subdir_done()
endif
example = executable('ucp_client_server', example_source, dependencies: ucp_dep, c_args: '-w',
                     override_options: ['c_std=gnu99'])
memcheck = ['valgrind', '--quiet', '--error-exitcode=1', '--exit-on-first-error=yes',
            '--fair-sched=yes', '--read-inline-info=no']

# Each way to offer udp is the runner's options, and the kind of message that the example sends.
foreach offer, case : {
  'UCX_TLS=udp': [['--tls', 'udp'], 'stream'],
  'UCX_TLS=udp,tcp': [['--tls', 'udp,tcp'], 'tag'],
  'the preload alone': [udp_offered, 'am'],
}
  foreach family, options : {'IPv4': [[], []], 'IPv6': [['--ipv6'], ['-6']]}
    test(f'ucp_client_server under Valgrind, @offer@, @family@', run_job,
         args: [pair, case[0], options[0], '--address-option=-a', '--endless-server',
                '--expect', 'UCP TEST SUCCESS', '--',
                'stdbuf', '--output=L', memcheck, example, '-c', case[1], options[1]],
         depends: wire_modules, suite: 'ucp', timeout: 600, is_parallel: false)
  endforeach
endforeach
