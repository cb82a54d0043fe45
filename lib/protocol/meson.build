protocol_sources = files(
  'black_hole_detector.cpp', 'bulk_path.cpp', 'congestion_controller.cpp', 'path_race.cpp', 'path_selector.cpp',
  'connection.cpp', 'connection_handshake.cpp',
  'connection_table.cpp', 'context.cpp', 'delivery_queue.cpp', 'engine.cpp',
  'id_table.cpp', 'loss_recovery.cpp', 'packet.cpp', 'packetizer.cpp', 'peer_table.cpp',
  'pending_queue.cpp', 'receive_queue.cpp', 'reorder_buffer.cpp', 'send_queue.cpp', 'sender.cpp')

protocol_dep = declare_dependency(
  link_with: static_library('protocol', protocol_sources, dependencies: containers_dep,
                            override_options: one_unit),
  dependencies: containers_dep)
