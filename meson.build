project(
  'ggml-gobject',
  'c',
  version: '0.2.0',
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
    # g_set_object() stores through a pointer of another type. With -O3, gcc overlooks that store,
    # and drops the unref that should follow.
    '-fno-strict-aliasing',
    '-Wno-unused-parameter',
    '-Wformat=2',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wvla',
  ),
  '-DGGO_COMPILATION',
  '-DG_LOG_DOMAIN="GGML"',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  language: 'c',
)

gio_dep = dependency('gio-2.0', version: '>= 2.74')

build_tests = get_option('tests') and not meson.is_subproject()

# The engine's options yield to the outermost project, which is not this one inside an app.
engine_options = ['tests=@0@'.format(build_tests)]
foreach name : ['openblas', 'onednn', 'vulkan']
  if not get_option(name).auto()
    engine_options += name + (get_option(name).enabled() ? '=enabled' : '=disabled')
  endif
endforeach
engine = subproject('engine', default_options: engine_options)
engine_dep = engine.get_variable('engine_dep')

# A wheel's files move as one folder, in which meson-python sets the run paths.
is_wheel = get_option('wheel')
command_dir = get_option(is_wheel ? 'libdir' : 'bindir')
library_rpath = ''
if not is_wheel and get_option('prefix') != '/usr'
  library_rpath = get_option('prefix') / get_option('libdir')
endif

root_include = include_directories('.')

subdir('ggml-gobject')
subdir('bindings')
subdir('ggml-gobject/hub/module')
subdir('ggml-gobject/formats/audio/module')
subdir('ggml-gobject/cli')
subdir('docs')
subdir('examples')
subdir('po')
if build_tests
  subdir('tests')
endif

summary(
  {
    'Library': get_option('default_library'),
    'OpenBLAS': engine.get_variable('have_openblas'),
    'oneDNN': engine.get_variable('have_onednn'),
    'Downloads': get_variable('have_downloads', false),
    'Audio files': get_variable('have_audio', false),
    'Command': get_option('cli'),
  },
  section: 'Features',
  bool_yn: true,
)
summary(
  {
    'Introspection': have_introspection,
    'Python': have_python ? python_dir : false,
    'GJS': get_variable('have_gjs', false),
    'Vala': ggo_vapi.found(),
  },
  section: 'Bindings',
  bool_yn: true,
)
summary(
  {
    'Prefix': get_option('prefix'),
    'Optimization': get_option('optimization'),
    'Tests': build_tests,
    'Examples': get_option('examples'),
  },
  section: 'Build',
  bool_yn: true,
)
