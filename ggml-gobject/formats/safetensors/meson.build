sources += files('ggo-safetensors.c')
