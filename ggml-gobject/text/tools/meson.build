sources += files(
  'ggo-adapters.c',
  'ggo-call-format.c',
  'ggo-call-syntax.c',
  'ggo-marked-text.c',
  'ggo-probe.c',
  'ggo-reasoning-format.c',
  'ggo-reply-guide.c',
  'ggo-reply-parser.c',
  'ggo-tool-call.c',
  'ggo-tool.c',
)
public_headers += {'text/tools': [
  'ggo-tool-call.h',
  'ggo-tool.h',
]}
