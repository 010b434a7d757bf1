sources += files(
  'ggo-call-async.c',
  'ggo-call-frame.c',
  'ggo-call-group.c',
  'ggo-call-pool.c',
  'ggo-call.c',
  'ggo-discard.c',
  'ggo-heap.c',
  'ggo-main-context.c',
  'ggo-queue.c',
)
