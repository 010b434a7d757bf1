# One file, which joins PyGObject-stubs in its folder if that is installed.
python_stubs = custom_target(
  output: 'GGML.pyi',
  input: ggo_gir[0],
  command: [python, '-B', stub_generator, '@INPUT@', '@OUTPUT@', '@DEPFILE@'],
  depfile: 'GGML.pyi.d',
  install: true,
  install_dir: python_dir / 'gi-stubs/repository',
)
