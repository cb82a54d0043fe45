subdir('netlink')
subdir('udp')
subdir('verbs')
