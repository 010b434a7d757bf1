sources += files(
  'ggo-dictation-listen.c',
  'ggo-dictation-push.c',
  'ggo-dictation.c',
  'ggo-listener.c',
  'ggo-sample-queue.c',
)
public_headers += {'models/dictation': ['ggo-dictation.h']}
