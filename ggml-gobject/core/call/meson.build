sources += files('ggo-call.c', 'ggo-discard.c', 'ggo-main-context.c', 'ggo-queue.c')
