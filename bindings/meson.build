subdir('python')
subdir('gjs')
