/* How a Whisper's files say that it should listen and write. Each key that transformers acts on is
 * obeyed, or refused by name. */
#pragma once

#include "ggml-gobject/models/checkpoint/ggo-checkpoint-private.h"
#include "ggml-gobject/models/checkpoint/ggo-generation-config-private.h"
#include "ggml-gobject/text/tokenizer/ggo-tokenizer.h"

/* In samples. */
#define GGO_WHISPER_FFT_SIZE 400
#define GGO_WHISPER_HOP 160

#define GGO_WHISPER_MAX_FILTER_WIDTH 31

typedef struct
{
  gint64 n_mels;
  gint64 n_tokens;
  gint64 n_encoder_layers;
  gint64 n_layers; /* of the decoder, as are the heads */
  gint64 n_heads;
} GgoWhisperSizes;

/* Text comes before @end, and timestamps from @first_time on. Those between never get written. */
typedef struct
{
  gint32 end;
  gint32 start;
  gint32 first_language;
  gint32 translate;
  gint32 transcribe;
  gint32 previous;
  gint32 no_speech;
  gint32 first_time;
} GgoWhisperTokens;

typedef struct
{
  GgoWhisperTokens tokens;
  GgoGenerationConfig *generation;

  const char **languages; /* interned codes, in the order of their tokens; ends with NULL */
  int n_languages;
  gboolean is_multilingual; /* otherwise it is told neither language nor task */

  int language; /* its index, or -1 to detect it */
  gboolean translates;
  gboolean reads_previous_text;
  gint64 latest_start; /* of the first segment, in positions */
  double no_speech_threshold;
  double log_probability_threshold;

  GArray *alignment_heads; /* gint32, layer × heads + head */
  int filter_width;
} GgoWhisperConfig;

gboolean ggo_whisper_config_read (GgoWhisperConfig *self,
                                  GgoCheckpoint *checkpoint,
                                  GgoTokenizer *tokenizer,
                                  const GgoWhisperSizes *sizes,
                                  GError **error);
void ggo_whisper_config_clear (GgoWhisperConfig *self);

/* The index of a code or of a locale's language, such as “de” or “pt_BR.UTF-8”; or -1. */
int ggo_whisper_config_find_language (const GgoWhisperConfig *self, const char *name);

/* In ggo-whisper-alignment.c: the heads of a model that does not name its own. */
void ggo_whisper_guess_alignment_heads (const GgoWhisperSizes *sizes, GArray *heads);
