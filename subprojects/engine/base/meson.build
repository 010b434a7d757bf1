engine_sources += files('available.c', 'buffer.c', 'cgroup.c', 'error.c', 'lock.c', 'memory.c')
