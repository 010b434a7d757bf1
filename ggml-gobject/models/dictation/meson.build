sources += files(
  '../speech/ggo-downmix.c',
  '../speech/ggo-speech-buffer.c',
  '../speech/ggo-voice-detector.c',
)
