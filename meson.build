project(
  'ggml-gobject',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: ['c_std=gnu11', 'buildtype=debugoptimized', 'warning_level=2'],
)

api_version = '1.0'
api_name = 'ggml-gobject-1'

cc = meson.get_compiler('c')
fs = import('fs')
gnome = import('gnome')

add_project_arguments(
  cc.get_supported_arguments(
    '-Wno-unused-parameter',
    '-Wformat=2',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wvla',
  ),
  '-DG_LOG_DOMAIN="GGML"',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  language: 'c',
)

gio_dep = dependency('gio-2.0', version: '>= 2.74')

engine_dep = subproject('engine').get_variable('engine_dep')

root_include = include_directories('.')

subdir('ggml-gobject')
subdir('bindings')
if fs.exists('ggml-gobject/hub/meson.build')
  subdir('ggml-gobject/hub')
endif
if fs.exists('ggml-gobject/cli/meson.build')
  subdir('ggml-gobject/cli')
endif
if fs.exists('docs/meson.build')
  subdir('docs')
endif
if fs.exists('examples/meson.build')
  subdir('examples')
endif
if get_option('tests')
  subdir('tests')
endif
