/* What the readers of folders and of GGUF have in common. */
#include "ggml-gobject/models/encoder/ggo-encoder-config-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

void
ggo_encoder_config_clear (GgoEncoderConfig *self)
{
  g_strfreev (self->prompt_names);
  g_strfreev (self->prompts);
  g_free (self->default_prompt_name);
  g_free (self->rerank_format);
  g_strfreev (self->labels);
  g_clear_object (&self->answers);
  ggo_pooling_clear (&self->pooling);
}

const char *
ggo_encoder_config_find_prompt (const GgoEncoderConfig *self, const char *name)
{
  /* The last of equal names wins, as in Python. */
  for (guint i = self->prompt_names != NULL ? g_strv_length (self->prompt_names) : 0; i-- > 0;)
    if (g_str_equal (self->prompt_names[i], name))
      return self->prompts[i];

  /* sentence-transformers gives every model these two. */
  return g_str_equal (name, "query") || g_str_equal (name, "document") ? "" : NULL;
}

GStrv
ggo_labels_new (gint64 count)
{
  GStrv labels = g_new0 (char *, count + 1);

  for (gint64 i = 0; i < count; i++)
    labels[i] = g_strdup_printf ("LABEL_%" G_GINT64_FORMAT, i);
  return labels;
}

void
ggo_config_reader_refuse (GgoConfigReader *reader, const char *kind, const char *evidence)
{
  ggo_checkpoint_fail (
      reader->checkpoint, GGO_ERROR_UNSUPPORTED,
      /* Translators: A kind of model, such as “a language model”, and what shows that. */
      reader->use == GGO_ENCODER_USE_EMBED ? _ ("This is no embedding model, but %s (%.200s)")
                                           : _ ("This is no text classifier, but %s (%.200s)"),
      kind, evidence);
}

void
ggo_config_reader_refuse_head (GgoConfigReader *reader)
{
  const char *name = ggo_checkpoint_find (reader->checkpoint, reader->architecture->heads);
  g_autofree char *evidence =
      name != NULL ? g_strdup_printf (_ ("it has the tensor “%s”"), name) : NULL;

  if (name != NULL)
    ggo_config_reader_refuse (reader, GGO_CLASSIFIER_KIND, evidence);
}

static void
set_mode (GgoPooling *pooling, GgoPoolingMode mode)
{
  pooling->modes[0] = mode;
  pooling->n_modes = 1;
}

void
ggo_config_reader_use_head (GgoConfigReader *reader, GgoHead head)
{
  static const GgoPoolingMode modes[] = {
    [GGO_SUMMARY_FIRST] = GGO_POOLING_FIRST,
    [GGO_SUMMARY_MEAN] = GGO_POOLING_MEAN,
    [GGO_SUMMARY_LAST] = GGO_POOLING_LAST,
  };
  const GgoEncoderParts *parts = reader->architecture->encoder;

  reader->config->head = head;
  if ((head == GGO_HEAD_TEXT ? parts->classify : parts->tag) == NULL)
    ggo_checkpoint_fail (reader->checkpoint, GGO_ERROR_UNSUPPORTED,
                         _ ("Classifiers of the architecture “%s” are not supported"),
                         reader->checkpoint->architecture);
  else if (head == GGO_HEAD_TEXT)
    set_mode (&reader->config->pooling,
              modes[parts->read_summary != NULL ? parts->read_summary (reader->checkpoint)
                                                : GGO_SUMMARY_FIRST]);
}

/* Asking the checkpoint would quantize a whole matrix for the sake of two rows. */
static GgoTensor *
find_output_matrix (GgoCheckpoint *checkpoint, GError **error)
{
  static const char *const patterns[] = { "lm_head.weight output.weight",
                                          "*embed_tokens.weight token_embd.weight" };
  const char *name = ggo_checkpoint_find (checkpoint, patterns[0]);

  if (name == NULL)
    name = ggo_checkpoint_find (checkpoint, patterns[1]);
  return ggo_weight_file_get_tensor (checkpoint->file, name != NULL ? name : "lm_head.weight",
                                     error);
}

void
ggo_config_reader_use_answers (GgoConfigReader *reader, gint64 yes, gint64 no)
{
  GgoCheckpoint *checkpoint = reader->checkpoint;
  g_auto (GgoLayers) storage = { 0 };
  GgoLayers *layers = &storage;
  GgoTensor *matrix =
      ggo_builder_keep (&layers->builder, find_output_matrix (checkpoint, &layers->builder.latest));
  GgoTensor *rows[2];

  reader->config->head = GGO_HEAD_ANSWERS;
  set_mode (&reader->config->pooling, GGO_POOLING_LAST);
  if (reader->architecture->encoder->rerank_format == NULL)
    ggo_checkpoint_fail (checkpoint, GGO_ERROR_UNSUPPORTED,
                         _ ("Rerankers of the architecture “%s” are not supported"),
                         checkpoint->architecture);
  if (layers->builder.error == NULL &&
      (yes < 0 || MAX (yes, no) >= ggo_layers_get_length (matrix, -2)))
    ggo_checkpoint_fail (checkpoint, GGO_ERROR_MALFORMED,
                         _ ("The model has no logit for “true_token_id” or “false_token_id”"));
  if (checkpoint->error != NULL)
    return;

  rows[0] = OP (cast, OP (slice, matrix, 0, yes, yes + 1, 1), GGO_DATA_TYPE_F32);
  rows[1] = no >= 0 ? OP (cast, OP (slice, matrix, 0, no, no + 1, 1), GGO_DATA_TYPE_F32)
                    : OP (multiply_scalar, rows[0], 0);
  matrix = OP (concat, rows, 2, 0);
  if (ggo_builder_check (&layers->builder, &checkpoint->error))
    reader->config->answers = ggo_weight_read_now (matrix, &checkpoint->error);
}

void
ggo_config_reader_ask_yes_or_no (GgoConfigReader *reader)
{
  gint32 yes = ggo_tokenizer_token_to_id (reader->tokenizer, "yes");
  gint32 no = ggo_tokenizer_token_to_id (reader->tokenizer, "no");

  if (yes < 0 || no < 0)
    ggo_checkpoint_fail (
        reader->checkpoint, GGO_ERROR_UNSUPPORTED,
        _ ("A language model reranks by its tokens “yes” and “no”, which this one lacks"));
  ggo_config_reader_use_answers (reader, yes, no);
  if (reader->config->rerank_format == NULL)
    reader->config->rerank_format = g_strdup (reader->architecture->encoder->rerank_format);
}

GgoEncoderUse
ggo_encoder_config_detect (GgoCheckpoint *checkpoint, GFile *path, GCancellable *cancellable)
{
  GgoConfigReader reader = { .checkpoint = checkpoint, .path = path, .cancellable = cancellable };
  const GgoArchitecture *first = ggo_architecture_find (checkpoint);
  GgoEncoderUse use;

  if (ggo_architecture_require (checkpoint, GGO_ARCHITECTURE_ENCODER, NULL) == NULL)
    return GGO_ENCODER_USE_NONE;

  /* What is wrong with the files is for a load to report. */
  use = checkpoint->is_gguf ? ggo_encoder_gguf_detect (checkpoint)
                            : ggo_encoder_folder_detect (&reader);
  g_clear_error (&checkpoint->error);
  return use == GGO_ENCODER_USE_NONE && first->kind == GGO_ARCHITECTURE_ENCODER
             ? GGO_ENCODER_USE_EMBED
             : use;
}

gboolean
ggo_encoder_config_read (GgoConfigReader *reader, GError **error)
{
  GgoEncoderConfig *config = reader->config;

  if (reader->checkpoint->is_gguf)
    ggo_encoder_gguf_read (reader);
  else
    ggo_encoder_folder_read (reader);

  if (config->truncates_left &&
      (config->messages != GGO_MESSAGES_NONE || config->rerank_format != NULL))
    ggo_checkpoint_fail (
        reader->checkpoint, GGO_ERROR_UNSUPPORTED,
        _ ("A “truncation_side” of “left” is not supported beside a chat template"));
  return ggo_checkpoint_check (reader->checkpoint, error);
}
