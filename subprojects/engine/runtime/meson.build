engine_sources += files('cores.c', 'team.c', 'fork.c', 'job.c', 'worker.c')
