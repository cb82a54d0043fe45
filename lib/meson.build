# Each folder is a rung: it may include only from the folders named before it.
subdir('base')
subdir('containers')
subdir('protocol')
subdir('rma')
subdir('wire')
subdir('stock')
subdir('transport')
