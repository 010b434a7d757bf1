sources += files(
  'ggo-tool-call.c',
  'ggo-tool.c',
)
public_headers += {'text/tools': [
  'ggo-tool-call.h',
  'ggo-tool.h',
]}
