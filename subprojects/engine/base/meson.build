engine_sources += files('buffer.c', 'error.c', 'lock.c', 'memory.c')
