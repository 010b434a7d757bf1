sources += files(
  'ggo-architecture.c',
  'ggo-bert.c',
  'ggo-gemma3.c',
  'ggo-gpt2.c',
  'ggo-llama.c',
  'ggo-mistral.c',
  'ggo-network.c',
  'ggo-phi2.c',
  'ggo-qwen2.c',
  'ggo-qwen3-moe.c',
  'ggo-qwen3.c',
  'ggo-qwen35.c',
)
