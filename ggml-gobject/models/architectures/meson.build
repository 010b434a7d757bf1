sources += files(
  'ggo-architecture.c',
  'ggo-gemma3.c',
  'ggo-gemma4.c',
  'ggo-gpt2.c',
  'ggo-granite.c',
  'ggo-lfm2.c',
  'ggo-llama.c',
  'ggo-ministral3.c',
  'ggo-mistral.c',
  'ggo-network.c',
  'ggo-phi2.c',
  'ggo-phi3.c',
  'ggo-qwen2.c',
  'ggo-qwen3-moe.c',
  'ggo-qwen3.c',
  'ggo-qwen35.c',
  'ggo-smollm3.c',
)

subdir('encoders')
