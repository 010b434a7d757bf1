sources += files(
  'ggo-attention-options.c',
  'ggo-resize-options.c',
  'ggo-window-options.c',
)
public_headers += {'core/ops/options': [
  'ggo-attention-options.h',
  'ggo-resize-options.h',
  'ggo-window-options.h',
]}
