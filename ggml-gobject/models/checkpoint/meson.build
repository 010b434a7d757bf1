sources += files(
  'ggo-builder.c',
  'ggo-checkpoint-checksum.c',
  'ggo-checkpoint-config.c',
  'ggo-checkpoint-scales.c',
  'ggo-checkpoint-weights.c',
  'ggo-checkpoint.c',
  'ggo-generation-config.c',
  'ggo-load-settings.c',
  'ggo-lora-file.c',
  'ggo-lora-peft.c',
  'ggo-quantization.c',
  'ggo-recipe.c',
)
public_headers += {'models/checkpoint': ['ggo-weight-mix.h']}
