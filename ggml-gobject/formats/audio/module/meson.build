# The library loads this module for its first audio file. Version 1.1 brought MP3.
sndfile_dep = dependency('sndfile', version: '>= 1.1', required: get_option('audio'))
have_audio = sndfile_dep.found()
if have_audio
  shared_module(
    'ggo-sndfile',
    'ggo-sndfile.c',
    include_directories: root_include,
    name_prefix: '',
    name_suffix: 'so',
    dependencies: [dependency('glib-2.0'), sndfile_dep],
    gnu_symbol_visibility: 'hidden',
    install: true,
    install_dir: get_option('libdir') / api_name,
  )
endif
