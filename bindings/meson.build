subdir('python')
