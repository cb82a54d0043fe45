wire_module_targets = []

subdir('netlink')
subdir('udp')
subdir('verbs')
