sources += files('ggo-gguf-ollama.c', 'ggo-gguf-read.c', 'ggo-gguf-write.c', 'ggo-gguf.c')
