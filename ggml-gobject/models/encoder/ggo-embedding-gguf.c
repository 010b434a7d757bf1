/* An embedding model's settings in GGUF. The format has a key for the pooling only: llama.cpp
 * leaves the rest to its caller, so that goes under keys of our own. */
#include "ggml-gobject/models/encoder/ggo-embedding-config-private.h"

#define KEY(name) "ggml_gobject.embedding." name

/* The values of ARCHITECTURE.pooling_type. */
enum
{
  TYPE_NONE,
  TYPE_MEAN,
  TYPE_FIRST,
  TYPE_LAST,
  TYPE_RANK,
};

static const GgoPoolingMode modes[] = {
  [TYPE_NONE] = GGO_POOLING_MEAN,
  [TYPE_MEAN] = GGO_POOLING_MEAN,
  [TYPE_FIRST] = GGO_POOLING_FIRST,
  [TYPE_LAST] = GGO_POOLING_LAST,
};

/* Leaves @result as it is if the key is absent. */
static void
get (GgoCheckpoint *checkpoint, const char *key, const char *format, gpointer result)
{
  g_autoptr (GVariant) value = ggo_checkpoint_get_metadata (checkpoint, key);

  if (value == NULL)
    return;
  if (g_variant_check_format_string (value, format, FALSE))
    g_variant_get (value, format, result);
  else
    ggo_checkpoint_fail (checkpoint, GGO_ERROR_MALFORMED,
                         "The metadata key “%s” has the wrong type", key);
}

static guint
count (GStrv list)
{
  return list != NULL ? g_strv_length (list) : 0;
}

gboolean
ggo_embedding_config_read_gguf (GgoEmbeddingConfig *self, GgoCheckpoint *checkpoint, GError **error)
{
  gint64 type = ggo_checkpoint_get_int (checkpoint, NULL, "pooling_type", TYPE_NONE);
  guint32 max_tokens = 0, max_length = 0;

  if (type == TYPE_RANK)
    return ggo_embedding_refuse_task (GGO_CLASSIFIER_KIND, "its “pooling_type” is RANK", error);
  if (type > TYPE_LAST)
    ggo_checkpoint_fail (checkpoint, GGO_ERROR_UNSUPPORTED,
                         "The pooling type %" G_GINT64_FORMAT " is not supported", type);
  else
    self->pooling.modes[self->pooling.n_modes++] = modes[type];

  /* llama.cpp normalises unless it is told otherwise. */
  self->pooling.normalizes = TRUE;
  get (checkpoint, KEY ("normalize"), "b", &self->pooling.normalizes);
  get (checkpoint, KEY ("max_length"), "u", &max_length);
  get (checkpoint, KEY ("max_tokens"), "u", &max_tokens);
  get (checkpoint, KEY ("truncate_left"), "b", &self->truncates_left);
  get (checkpoint, KEY ("lowercase"), "b", &self->lowercases);
  get (checkpoint, KEY ("prompt_names"), "^as", &self->prompt_names);
  get (checkpoint, KEY ("prompts"), "^as", &self->prompts);
  get (checkpoint, KEY ("default_prompt_name"), "s", &self->default_prompt_name);
  get (checkpoint, KEY ("skip_prompt"), "b", &self->skips_prompt);
  self->pooling.max_length = max_length;
  self->max_tokens = max_tokens;

  if (count (self->prompt_names) != count (self->prompts))
    ggo_checkpoint_fail (checkpoint, GGO_ERROR_MALFORMED,
                         "The metadata keys “%s” and “%s” differ in length", KEY ("prompt_names"),
                         KEY ("prompts"));
  return ggo_checkpoint_check (checkpoint, error);
}

static guint32
find_type (const GgoPooling *pooling)
{
  for (guint32 type = TYPE_MEAN; type < G_N_ELEMENTS (modes); type++)
    if (pooling->n_modes == 1 && pooling->modes[0] == modes[type])
      return type;
  return TYPE_NONE;
}

static gboolean
set (GgoWeightWriter *writer, const char *key, GError **error, const char *format, ...)
{
  g_autoptr (GVariant) value = NULL;
  va_list args;

  va_start (args, format);
  value = g_variant_ref_sink (g_variant_new_va (format, NULL, &args));
  va_end (args);
  return ggo_weight_writer_set_metadata (writer, key, value, error);
}

gboolean
ggo_embedding_config_write_gguf (const GgoEmbeddingConfig *self,
                                 const char *architecture,
                                 GgoWeightWriter *writer,
                                 GError **error)
{
  g_autofree char *type_key = g_strconcat (architecture, ".pooling_type", NULL);
  guint32 type = find_type (&self->pooling);

  if (type == TYPE_NONE)
    {
      g_set_error_literal (
          error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
          "GGUF cannot hold this model's pooling, so the file would compute something else");
      return FALSE;
    }

  return set (writer, type_key, error, "u", type) &&
         set (writer, KEY ("normalize"), error, "b", self->pooling.normalizes) &&
         set (writer, KEY ("max_length"), error, "u", (guint32) self->pooling.max_length) &&
         set (writer, KEY ("max_tokens"), error, "u", (guint32) self->max_tokens) &&
         set (writer, KEY ("truncate_left"), error, "b", self->truncates_left) &&
         set (writer, KEY ("lowercase"), error, "b", self->lowercases) &&
         set (writer, KEY ("skip_prompt"), error, "b", self->skips_prompt) &&
         (count (self->prompts) == 0 ||
          (set (writer, KEY ("prompt_names"), error, "^as", self->prompt_names) &&
           set (writer, KEY ("prompts"), error, "^as", self->prompts))) &&
         (self->default_prompt_name == NULL ||
          set (writer, KEY ("default_prompt_name"), error, "s", self->default_prompt_name));
}
