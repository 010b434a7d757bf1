python_option = get_option('python').require(have_introspection, error_message: 'needs introspection')

python = dependency('', required: false)
if is_wheel
  # pip builds with the Python that it installs for, from which it hides PyGObject.
  python = import('python').find_installation(required: python_option)
elif python_option.allowed()
  # The distribution's gi belongs to the distribution's Python, which may not be first on PATH.
  foreach candidate : ['python3', '/usr/bin/python3']
    found = import('python').find_installation(candidate, modules: ['gi'], required: false)
    if found.found() and found.language_version().version_compare('>= 3.11')
      python = found
      break
    endif
  endforeach
endif

have_python = python_option.require(
  python.found() and fs.exists(python.get_path('include') / 'Python.h'),
  error_message: 'needs Python 3.11 or later with its headers and PyGObject',
).allowed()
if not have_python
  subdir_done()
endif

python_dir = python.get_install_dir(pure: false)
# Meson picks this folder on Debian, whose Python looks only in a versioned one under /usr/local.
if not is_wheel and python_dir.strip('/') == 'usr/local/lib/python3/dist-packages'
  python_dir = '/usr/local/lib/python@0@/dist-packages'.format(python.language_version())
endif

python_extension = shared_module(
  '_ggml_gobject',
  files(
    'native/context.c',
    'native/convert.c',
    'native/dlpack.c',
    'native/interrupt.c',
    'native/module.c',
    'native/storage.c',
  ),
  name_prefix: '',
  name_suffix: 'abi3.so',
  c_args: '-isystem' + python.get_path('include'),
  dependencies: [ggo_dep, dependency('threads')],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: python_dir,
  install_rpath: library_rpath,
)

install_subdir(
  'ggml_gobject',
  install_dir: python_dir,
  exclude_directories: ['__pycache__', 'overrides/__pycache__'],
)
# A wheel's own gi/ would make `import gi` succeed where there is no PyGObject.
override_dir = is_wheel ? 'ggml_gobject/gi/overrides' : 'gi/overrides'
install_data('gi/overrides/GGML.py', install_dir: python_dir / override_dir)

stub_generator = files('stubs/generate.py')
subdir('gi-stubs/repository')

if is_wheel
  install_data('wheel/_ggml_gobject_wheel.py', 'wheel/ggml-gobject.pth', install_dir: python_dir)
endif

python_env = environment()
python_env.prepend('PYTHONPATH', meson.current_build_dir(), meson.current_source_dir())
python_env.prepend('GI_TYPELIB_PATH', meson.project_build_root() / 'ggml-gobject')
python_env.prepend('LD_LIBRARY_PATH', meson.project_build_root() / 'ggml-gobject')
meson.add_devenv(python_env)
