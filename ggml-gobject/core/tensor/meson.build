sources += files(
  'ggo-constant-pool.c',
  'ggo-copy.c',
  'ggo-tensor-builder.c',
  'ggo-tensor-file.c',
  'ggo-tensor-leaves.c',
  'ggo-tensor-stack.c',
  'ggo-tensor.c',
)
public_headers += {'core/tensor': ['ggo-tensor.h']}
