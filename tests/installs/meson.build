# An app that .ci/installs builds, against an installed library or with a subproject.
project('app', 'c', meson_version: '>= 1.0')

is_static = get_option('default_library') == 'static'
ggml_dep = dependency('ggml-gobject-1', fallback: 'ggml-gobject')

executable('job', 'job.c', dependencies: ggml_dep)

if not is_static
  import('gnome').generate_gir(
    shared_library('app', 'app.c', dependencies: ggml_dep),
    sources: ['app.c', 'app.h'],
    namespace: 'App',
    nsversion: '1.0',
    includes: 'GGML-1.0',
    dependencies: ggml_dep,
    extra_args: ['--quiet', '--warn-all'],
    fatal_warnings: true,
  )

  add_languages('vala', native: false)
  vala_deps = [ggml_dep, dependency('gio-2.0')]
  if ggml_dep.type_name() == 'internal'
    vala_deps += subproject('ggml-gobject').get_variable('ggo_vapi')
  endif
  executable('job-vala', 'job.vala', dependencies: vala_deps)
endif
