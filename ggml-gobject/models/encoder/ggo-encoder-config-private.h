/* What an embedding model or a classifier does to a text before its network, and to the states
 * after it. */
#pragma once

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/formats/weights/ggo-weight-writer.h"
#include "ggml-gobject/models/architectures/ggo-architecture-private.h"
#include "ggml-gobject/models/encoder/ggo-pooling-private.h"
#include "ggml-gobject/text/tokenizer/ggo-tokenizer.h"

#define GGO_MAX_LABELS 65536

typedef enum
{
  GGO_ENCODER_USE_NONE, /* a language model, or one of an unknown family */
  GGO_ENCODER_USE_EMBED,
  GGO_ENCODER_USE_CLASSIFY,
} GgoEncoderUse;

/* What makes logits of the hidden states. */
typedef enum
{
  GGO_HEAD_NONE,    /* an embedding model */
  GGO_HEAD_TEXT,    /* the family's own for a whole text */
  GGO_HEAD_TOKENS,  /* the family's own for each token */
  GGO_HEAD_ANSWERS, /* a language model's logit for yes, less that for no */
  GGO_HEAD_MODULES, /* the last of the modules that follow the pooling */
} GgoHead;

/* What makes scores of the logits. */
typedef enum
{
  GGO_SCORING_SOFTMAX,
  GGO_SCORING_SIGMOID,
  GGO_SCORING_NONE,
} GgoScoring;

/* Whether texts go through the chat template, and as what content of its messages. */
typedef enum
{
  GGO_MESSAGES_NONE,
  GGO_MESSAGES_TEXT,
  GGO_MESSAGES_PARTS,
} GgoMessages;

/* All zeros is an empty one. */
typedef struct
{
  gint64 max_tokens; /* 0 if the model does not say */
  gboolean truncates_left;
  gboolean lowercases;
  gboolean ignores_types; /* both texts of a pair have the first token type */

  /* Texts to put before the user's. Both lists are NULL, or of one length. */
  GStrv prompt_names;
  GStrv prompts;
  char *default_prompt_name; /* or NULL */
  gboolean skips_prompt;     /* its tokens are left out of the pooling */

  GgoMessages messages;
  gboolean wraps_messages; /* the tokenizer adds its tokens around the rendered template */
  char *rerank_format;     /* or NULL; as in GgoEncoderParts, and used if there are no messages */

  GgoPooling pooling;
  gboolean skips_padding; /* the last token is the last that is not @pad_id */
  gint32 pad_id;

  GgoHead head;
  GgoScoring scoring;
  GStrv labels;
  GgoTensor *answers; /* for that head: the two rows of the output matrix */
} GgoEncoderConfig;

/* What a config is read from. Failures go to the checkpoint. */
typedef struct
{
  GgoEncoderConfig *config;
  GgoCheckpoint *checkpoint;
  const GgoArchitecture *architecture;
  GgoTokenizer *tokenizer;
  GFile *path;
  GCancellable *cancellable;
  GgoEncoderUse use;
} GgoConfigReader;

/* What the model at @path was made for. */
GgoEncoderUse
ggo_encoder_config_detect (GgoCheckpoint *checkpoint, GFile *path, GCancellable *cancellable);

/* Each setting that transformers, sentence-transformers or llama.cpp act on is obeyed, or refused
 * by name. So is a model that was made for another use. */
gboolean ggo_encoder_config_read (GgoConfigReader *reader, GError **error);
void ggo_encoder_config_clear (GgoEncoderConfig *self);

/* NULL if there is none of that @name. */
const char *ggo_encoder_config_find_prompt (const GgoEncoderConfig *self, const char *name);

/* Has a conversion of @checkpoint write the settings, or refuses. */
gboolean
ggo_encoder_config_export (const GgoEncoderConfig *self, GgoCheckpoint *checkpoint, GError **error);

/* The rest is for the readers of each format. */
GgoEncoderUse ggo_encoder_folder_detect (GgoConfigReader *reader);
GgoEncoderUse ggo_encoder_gguf_detect (GgoCheckpoint *checkpoint);
void ggo_encoder_folder_read (GgoConfigReader *reader);
void ggo_encoder_gguf_read (GgoConfigReader *reader);

/* Refuses a model that is of another @kind, such as those below. @evidence says which setting or
 * tensor shows that. */
void ggo_config_reader_refuse (GgoConfigReader *reader, const char *kind, const char *evidence);
#define GGO_CLASSIFIER_KIND _ ("a cross-encoder or text classifier, which gives scores")
#define GGO_EMBEDDER_KIND _ ("an embedding model, or one without a head")
#define GGO_LANGUAGE_MODEL_KIND _ ("a language model")

/* Refuses a model that has the tensors of a head. */
void ggo_config_reader_refuse_head (GgoConfigReader *reader);

/* Chooses the family's own head of that kind. */
void ggo_config_reader_use_head (GgoConfigReader *reader, GgoHead head);

/* Chooses the language model's answers. A negative @no counts as a logit of 0. */
void ggo_config_reader_use_answers (GgoConfigReader *reader, gint64 yes, gint64 no);

/* The same, with the words and the question of Qwen3-Reranker. */
void ggo_config_reader_ask_yes_or_no (GgoConfigReader *reader);

/* “LABEL_0” and so on, as transformers names them. */
GStrv ggo_labels_new (gint64 count);
