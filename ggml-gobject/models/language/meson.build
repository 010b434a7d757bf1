sources += files(
  'ggo-adapter.c',
  'ggo-completion.c',
  'ggo-conversation-file.c',
  'ggo-language-model.c',
  'ggo-session-calls.c',
  'ggo-session-file.c',
  'ggo-session-request.c',
  'ggo-session-tools.c',
  'ggo-session.c',
)
public_headers += {'models/language': [
  'ggo-adapter.h',
  'ggo-language-model.h',
  'ggo-session-file.h',
  'ggo-session.h',
]}
