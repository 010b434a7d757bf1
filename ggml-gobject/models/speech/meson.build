sources += files(
  'ggo-downmix.c',
  'ggo-recognizer.c',
  'ggo-segmenter.c',
  'ggo-speech-buffer.c',
  'ggo-speech-model.c',
  'ggo-speech-options.c',
  'ggo-speech-segment.c',
  'ggo-transcript.c',
  'ggo-transcription.c',
  'ggo-voice-detector.c',
  'ggo-whisper-alignment.c',
  'ggo-whisper-cache.c',
  'ggo-whisper-config.c',
  'ggo-whisper-network.c',
  'ggo-whisper-search.c',
  'ggo-whisper.c',
)
public_headers += {
  'models/speech': [
    'ggo-speech-model.h',
    'ggo-speech-options.h',
    'ggo-speech-segment.h',
    'ggo-transcript.h',
  ],
}
