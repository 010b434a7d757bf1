subdir('python')
if fs.exists('gjs/meson.build')
  subdir('gjs')
endif
