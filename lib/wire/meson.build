subdir('netlink')
subdir('udp')
