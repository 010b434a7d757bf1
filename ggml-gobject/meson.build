# Each folder adds its own. Files named *-private.h are neither installed nor scanned.
sources = []
public_headers = {}
subdir('core/base')
subdir('core/call')
subdir('core/tensor')
subdir('core/ops')
subdir('core/plan')
subdir('core/function')
subdir('formats/io')
subdir('formats/json')
subdir('formats/table')
subdir('formats/gguf')
subdir('formats/safetensors')
subdir('formats/onnx')
subdir('formats/whisper')
subdir('formats/weights')
subdir('formats/audio')
subdir('text/tokenizer')
subdir('text/template')
subdir('text/grammar')
subdir('text/sampling')
subdir('text/tools')
subdir('onnx')
subdir('hub')
subdir('models/checkpoint')
subdir('models/layers')
subdir('models/architectures')
subdir('models/vision')
subdir('models/decoder')
subdir('models/generation')
subdir('models/language')
subdir('models/encoder')
subdir('models/speech')
subdir('models/dictation')
subdir('models/convert')
subdir('models/loader')
subdir('models/download')
subdir('debug')

header_dir = get_option('includedir') / api_name / 'ggml-gobject'
headers = []
includes = []
foreach folder, names : public_headers
  foreach name : names
    headers += files(folder / name)
    includes += '#include "ggml-gobject/@0@/@1@"'.format(folder, name)
    install_headers(folder / name, subdir: api_name / 'ggml-gobject' / folder)
  endforeach
endforeach

version = meson.project_version().split('.')
umbrella_header = configure_file(
  input: 'ggml-gobject.h.in',
  output: 'ggml-gobject.h',
  configuration: {
    'INCLUDES': '\n'.join(includes),
    'MAJOR': version[0],
    'MINOR': version[1],
    'MICRO': version[2],
  },
  install_dir: header_dir,
)

enums = gnome.mkenums(
  'ggo-enum-types',
  sources: headers,
  c_template: 'ggo-enum-types.c.in',
  h_template: 'ggo-enum-types.h.in',
  identifier_prefix: 'Ggo',
  symbol_prefix: 'ggo',
  install_header: true,
  install_dir: header_dir,
)

symbol_map = meson.current_source_dir() / 'ggml-gobject.map'
ggo_lib = library(
  api_name,
  sources + enums,
  include_directories: root_include,
  dependencies: [
    gio_dep,
    engine_dep,
    dependency('gmodule-no-export-2.0'),
    dependency('dl'),
    cc.find_library('m', required: false),
  ],
  gnu_symbol_visibility: 'hidden',
  # Pool threads outlive any dlclose(), so the library stays mapped.
  link_args: cc.get_supported_link_arguments('-Wl,--version-script=' + symbol_map, '-Wl,-z,nodelete'),
  link_depends: symbol_map,
  # A wheel holds no links, so there the file itself has the name that programs ask for.
  kwargs: is_wheel ? {'soversion': '0'} : {'version': '0.0.0'},
  install: true,
)

introspection = get_option('introspection').require(
  get_option('default_library') != 'static',
  error_message: 'a typelib needs a shared library',
)
have_introspection = find_program('g-ir-scanner', required: introspection).found()

ggo_gir = []
if have_introspection
  ggo_gir = gnome.generate_gir(
    ggo_lib,
    sources: sources + headers + enums,
    namespace: 'GGML',
    nsversion: api_version,
    identifier_prefix: 'Ggo',
    symbol_prefix: 'ggo',
    export_packages: api_name,
    header: 'ggml-gobject/ggml-gobject.h',
    includes: ['Gio-2.0'],
    extra_args: ['--quiet', '--warn-all'],
    fatal_warnings: true,
    install: true,
    # Meson's default is the same folder, but under a name that meson-python cannot place.
    install_dir_typelib: get_option('libdir') / 'girepository-1.0',
  )
endif

vapi = get_option('vapi').require(have_introspection, error_message: 'needs introspection')
ggo_vapi = dependency('', required: false)
if find_program('vapigen', required: vapi).found()
  ggo_vapi = gnome.generate_vapi(api_name, sources: ggo_gir[0], packages: 'gio-2.0', install: true)
endif

ggo_dep = declare_dependency(
  link_with: ggo_lib,
  include_directories: root_include,
  dependencies: gio_dep,
  sources: enums[1],
)

source_variables = {'gjsmoduledir': meson.project_source_root() / 'bindings/gjs'}

# With the GIR, for an app's own introspection. The VAPI would break targets that have no Vala.
meson.override_dependency(
  api_name,
  declare_dependency(dependencies: ggo_dep, sources: ggo_gir, variables: source_variables),
)

import('pkgconfig').generate(
  name: 'ggml-gobject',
  description: 'Tensor graphs and neural models for GObject applications',
  filebase: api_name,
  subdirs: api_name,
  requires: 'gio-2.0',
  requires_private: 'gmodule-no-export-2.0',
  libraries: ggo_lib,
  variables: {'gjsmoduledir': '${prefix}' / get_option('datadir') / api_name / 'gjs'},
  uninstalled_variables: source_variables,
  libraries_private: ['-lm', '-ldl', '-pthread'],
)
