engine_sources += files('graph.c', 'node.c', 'op.c', 'shape.c', 'type.c')
