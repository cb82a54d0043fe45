subdir('netlink')
