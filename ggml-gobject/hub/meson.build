sources += files(
  'ggo-hub-blob.c',
  'ggo-hub-cache.c',
  'ggo-hub-choice.c',
  'ggo-hub-client.c',
  'ggo-hub-fetch.c',
  'ggo-hub-inventory.c',
  'ggo-hub-listing.c',
  'ggo-hub-removal.c',
  'ggo-hub-settings.c',
  'ggo-hub-weights.c',
  'ggo-transport.c',
)
