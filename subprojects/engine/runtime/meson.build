engine_sources += files('cores.c', 'crew.c', 'fork.c', 'job.c', 'worker.c')
