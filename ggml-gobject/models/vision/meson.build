sources += files(
  'ggo-gemma3-tower.c',
  'ggo-gemma4-tower.c',
  'ggo-picture-encoder.c',
  'ggo-picture-layout.c',
  'ggo-pixels.c',
  'ggo-projector-file.c',
  'ggo-qwen3-tower.c',
  'ggo-siglip.c',
  'ggo-smolvlm-tower.c',
  'ggo-tower-parts.c',
  'ggo-tower.c',
  'ggo-vision.c',
)
