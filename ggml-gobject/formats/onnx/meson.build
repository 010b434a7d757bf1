sources += files('ggo-onnx-file.c', 'ggo-onnx-tensor.c', 'ggo-protobuf.c')
