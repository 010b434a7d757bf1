sources += files(
  'ggo-hub-blob.c',
  'ggo-hub-cache.c',
  'ggo-hub-choice.c',
  'ggo-hub-client.c',
  'ggo-hub-fetch.c',
  'ggo-hub-listing.c',
  'ggo-hub-settings.c',
  'ggo-transport.c',
)
