sources += files(
  'ggo-bert.c',
  'ggo-distilbert.c',
  'ggo-embedding-gemma2.c',
  'ggo-modernbert.c',
  'ggo-mpnet.c',
  'ggo-nomic-bert.c',
  'ggo-qwen3-encoder.c',
  'ggo-roberta.c',
)
