project('consumer', 'c')

executable('relinked', 'exchange.c', dependencies: [dependency('ucshim'), dependency('mpich')])
