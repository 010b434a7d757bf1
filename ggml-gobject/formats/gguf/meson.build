sources += files('ggo-gguf-read.c', 'ggo-gguf-write.c', 'ggo-gguf.c')
