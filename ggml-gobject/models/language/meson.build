sources += files(
  'ggo-decoder.c',
  'ggo-generate-options.c',
  'ggo-generation.c',
  'ggo-language-model.c',
  'ggo-prompt.c',
  'ggo-repetition.c',
  'ggo-reply.c',
  'ggo-sequence.c',
  'ggo-session-calls.c',
  'ggo-session-request.c',
  'ggo-session-tools.c',
  'ggo-session.c',
  'ggo-text-stream.c',
)
public_headers += {'models/language': [
  'ggo-generate-options.h',
  'ggo-language-model.h',
  'ggo-reply.h',
  'ggo-session.h',
]}
