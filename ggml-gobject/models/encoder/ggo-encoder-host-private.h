/* What the public classes of encoders share: their state, their properties and their calls. */
#pragma once

#include "ggml-gobject/models/encoder/ggo-embedding-model.h"
#include "ggml-gobject/models/encoder/ggo-encoder-private.h"
#include "ggml-gobject/models/encoder/ggo-text-classifier.h"

struct _GgoTextOptions
{
  GObject parent_instance;

  char *prompt_name;
  char *prompt;
  int embedding_length;
  gboolean truncate;
  gboolean parse_special;
  int priority;

  /* Whether each of the last three was set. */
  gboolean has_truncate;
  gboolean has_parse_special;
  gboolean has_priority;
};

/* GgoCallFuncs that load each class with the GgoLoadSettings in @settings. */
gpointer ggo_embedding_model_open (gpointer settings, GCancellable *cancellable, GError **error);
gpointer ggo_text_classifier_open (gpointer settings, GCancellable *cancellable, GError **error);

typedef struct
{
  GgoMutex mutex;
  GObject *instance;
  GgoEncoder *encoder;
  gboolean truncate;
  gboolean parse_special;
  int priority;
  gboolean exposed; /* a plan was asked for, so it may have handlers */

  /* Once handed out, the tokenizer must last. Until then, it goes with the weights. */
  GgoTokenizer *tokenizer;
  GWeakRef weak_tokenizer;

  /* These outlive a release. */
  int context_length;
  GStrv prompt_names;
} GgoEncoderHost;

struct _GgoTextClassifier
{
  GObject parent_instance;

  GgoEncoderHost host;
  GStrv labels;
  gboolean finds_spans;
};

enum
{
  GGO_HOST_PROP_TOKENIZER = 1,
  GGO_HOST_PROP_CONTEXT_LENGTH,
  GGO_HOST_PROP_PROMPT_NAMES,
  GGO_HOST_PROP_TRUNCATE,
  GGO_HOST_PROP_PARSE_SPECIAL,
  GGO_HOST_PROP_PRIORITY,
  GGO_HOST_N_PROPS
};

/* Installs those properties, and the signal "progress". */
void ggo_encoder_host_class_init (GObjectClass *klass);

void ggo_encoder_host_init (GgoEncoderHost *self, gpointer instance);
void ggo_encoder_host_clear (GgoEncoderHost *self);
void
ggo_encoder_host_get_property (GgoEncoderHost *self, guint id, GValue *value, GParamSpec *pspec);
void ggo_encoder_host_set_property (GgoEncoderHost *self,
                                    guint id,
                                    const GValue *value,
                                    GParamSpec *pspec);

/* Takes over @encoder. */
void ggo_encoder_host_set_encoder (GgoEncoderHost *self, GgoEncoder *encoder);
GgoTokenizer *ggo_encoder_host_get_tokenizer (GgoEncoderHost *self);
void ggo_encoder_host_release (GgoEncoderHost *self);

/* The rest is in ggo-encoder-request.c. */

typedef struct GgoEncoderRequest GgoEncoderRequest;
typedef gpointer (*GgoEncoderFunc) (GgoEncoderRequest *request,
                                    GCancellable *cancellable,
                                    GError **error);

/* What a public function was given. */
typedef struct
{
  GgoEncoderFunc func;
  gpointer source_tag;
  GDestroyNotify result_free;

  const char *const *texts;  /* NULL for none */
  const char *const *firsts; /* or NULL; what comes before each text in its pair */
  const char *query;         /* or NULL; what comes before all of them */
  GgoTextOptions *options;   /* or NULL */
  gboolean exposes_plan;
  int max_tokens, overlap;
  GgoTextUnit unit;
} GgoEncoderArguments;

/* A call's copy of those. Its preprocessor is ready to be started. */
struct GgoEncoderRequest
{
  GgoEncoderRun run;
  GgoPreprocessor preprocessor;
  GgoTextOptions *options;
  char **texts;
  gsize n_texts;
  char **firsts;
  char *query;
  int max_tokens, overlap;
  GgoTextUnit unit;

  /*< private >*/
  GgoEncoderFunc func;
};

GgoCallSpec ggo_encoder_request_spec (GgoEncoderHost *host, const GgoEncoderArguments *arguments);

/* The model's output for each text or pair, to g_free(). */
float *
ggo_encoder_request_compute (GgoEncoderRequest *self, GCancellable *cancellable, GError **error);

/* Takes over @values. */
GgoTensor *ggo_encoder_wrap_result (float *values, const gint64 *shape, gsize rank, GError **error);

/* The call that cuts @text into pieces. */
GgoCallSpec ggo_encoder_split_spec (GgoEncoderHost *host,
                                    const char *text,
                                    int max_tokens,
                                    int overlap,
                                    GgoTextOptions *options,
                                    GgoTextUnit unit,
                                    gpointer source_tag);
