# run.sh gives the library libFuzzer's instrumentation. Any other build replays the corpus.
fuzzing = get_option('fuzzers')

fuzz_sources = files(
  'audio.c',
  'folder.c',
  'grammar.c',
  'reply.c',
  'sessions.c',
  'speech.c',
  'targets.c',
  'use.c',
  'vocabularies.c',
)

fuzz = executable(
  'fuzz',
  fuzz_sources + files(fuzzing ? 'libfuzzer.c' : 'replay.c'),
  c_args: ['-D_GNU_SOURCE', '-DFUZZ_SOURCE_DIR="@0@"'.format(meson.current_source_dir())],
  link_args: fuzzing ? ['-fsanitize=fuzzer'] : [],
  dependencies: [c_test_deps, c_test_private_dep],
)

fuzz_targets = [
  'adapter',
  'config',
  'gbnf',
  'gguf',
  'json',
  'onnx',
  'regex',
  'reply',
  'safetensors',
  'schema',
  'sentencepiece',
  'session',
  'template',
  'tokenizer',
  'vocabulary',
  'whisper',
]

if get_variable('have_audio', false)
  fuzz_targets += 'audio'
endif

foreach target : fuzz_targets
  test(
    target,
    fuzz,
    args: [fuzzing ? '-runs=0' : [], meson.current_source_dir() / 'corpus' / target],
    env: {'GGML_FUZZ_TARGET': target},
    protocol: fuzzing ? 'exitcode' : 'tap',
    suite: 'fuzz',
    timeout: 300,
  )
endforeach
