# The library loads this module for its first request, so other programs never map libsoup.
soup_dep = dependency('libsoup-3.0', version: '>= 3.2', required: get_option('downloads'))
have_downloads = soup_dep.found()
if have_downloads
  shared_module(
    'ggo-soup',
    'ggo-soup.c',
    include_directories: root_include,
    name_prefix: '',
    name_suffix: 'so',
    dependencies: soup_dep,
    gnu_symbol_visibility: 'hidden',
    install: true,
    install_dir: get_option('libdir') / api_name,
  )
endif
