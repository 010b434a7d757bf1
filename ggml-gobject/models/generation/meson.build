sources += files(
  'ggo-decoding.c',
  'ggo-generate-options-accessors.c',
  'ggo-generate-options.c',
  'ggo-generation.c',
  'ggo-guesser.c',
  'ggo-prompt.c',
  'ggo-repetition.c',
  'ggo-reply-text.c',
  'ggo-reply.c',
  'ggo-text-stream.c',
)
public_headers += {'models/generation': [
  'ggo-generate-options.h',
  'ggo-reply.h',
]}
