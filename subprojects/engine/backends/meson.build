engine_sources += files('backend.c', 'cpu/cpu.c')
