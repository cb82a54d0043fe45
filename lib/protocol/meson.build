protocol_sources = files(
  'batch.cpp', 'closing.cpp', 'connection_table.cpp', 'early_packets.cpp', 'endpoint_table.cpp',
  'engine.cpp', 'fragments.cpp', 'handshake.cpp', 'inbox.cpp', 'packet.cpp', 'peer_table.cpp',
  'receiver.cpp', 'recovery.cpp', 'requests.cpp', 'send_window.cpp', 'sender.cpp', 'shortcuts.cpp',
  'transmitter.cpp', 'turns.cpp')

protocol_dep = declare_dependency(
  link_with: static_library('protocol', protocol_sources, dependencies: containers_dep,
                            override_options: one_unit),
  dependencies: containers_dep)
