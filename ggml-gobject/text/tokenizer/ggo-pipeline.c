/* The pipeline's life, and what its readers have in common. */
#include "ggml-gobject/text/tokenizer/ggo-pipeline-private.h"

#include "ggml-gobject/formats/io/ggo-model-file-private.h"

#define MAX_END_IDS 256

static GgoPipeline *
pipeline_new (void)
{
  GgoPipeline *self = g_atomic_rc_box_new0 (GgoPipeline);

  self->raw_tokens = ggo_added_tokens_new ();
  self->normalizer = ggo_normalizer_new ();
  self->normalized_tokens = ggo_added_tokens_new ();
  self->pre_tokenizer = ggo_pre_tokenizer_new ();
  self->before = g_array_new (FALSE, FALSE, sizeof (gint32));
  self->after = g_array_new (FALSE, FALSE, sizeof (gint32));
  self->end_ids = g_array_new (FALSE, FALSE, sizeof (gint32));
  for (int role = 0; role < GGO_N_ROLES; role++)
    self->roles[role] = -1;
  return self;
}

static void
pipeline_clear (gpointer data)
{
  GgoPipeline *self = data;

  ggo_vocabulary_clear (&self->vocabulary);
  ggo_added_tokens_free (self->raw_tokens);
  ggo_normalizer_free (self->normalizer);
  ggo_added_tokens_free (self->normalized_tokens);
  ggo_pre_tokenizer_free (self->pre_tokenizer);
  ggo_bpe_free (self->bpe);
  g_free (self->word_piece.prefix);
  g_array_unref (self->before);
  g_array_unref (self->after);
  g_array_unref (self->end_ids);
  g_free (self->chat_template);
}

GgoPipeline *
ggo_pipeline_ref (GgoPipeline *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
ggo_pipeline_unref (GgoPipeline *self)
{
  g_atomic_rc_box_release_full (self, pipeline_clear);
}

gsize
ggo_pipeline_get_byte_size (const GgoPipeline *self)
{
  return ggo_vocabulary_get_byte_size (&self->vocabulary) +
         ggo_added_tokens_get_byte_size (self->raw_tokens) +
         ggo_added_tokens_get_byte_size (self->normalized_tokens) +
         (self->bpe != NULL ? ggo_bpe_get_byte_size (self->bpe) : 0);
}

gboolean
ggo_pipeline_add_token (GgoPipeline *self, GgoAddedToken *token, gboolean normalized, GgoWork *work)
{
  GgoTextBuffer buffers[2] = { 0 };
  GgoText text = { 0 };

  text.data = ggo_vocabulary_spell (&self->vocabulary, token->id, &text.length);
  token->control = token->special || ggo_spelling_is_tag (text.data, text.length);
  self->vocabulary.tokens[token->id].flags |= GGO_TOKEN_ADDED |
                                              (token->special ? GGO_TOKEN_SPECIAL : 0) |
                                              (token->control ? GGO_TOKEN_CONTROL : 0);

  if (!normalized || ggo_normalizer_run (self->normalizer, &text, buffers, work))
    ggo_added_tokens_add (normalized ? self->normalized_tokens : self->raw_tokens, text.data,
                          text.length, token, work);
  ggo_text_buffer_clear (&buffers[0]);
  ggo_text_buffer_clear (&buffers[1]);
  return ggo_work_step (work, 32);
}

gboolean
ggo_pipeline_is_end (const GgoPipeline *self, gint32 id)
{
  for (guint i = 0; i < self->end_ids->len; i++)
    if (g_array_index (self->end_ids, gint32, i) == id)
      return TRUE;
  return FALSE;
}

void
ggo_pipeline_add_end (GgoPipeline *self, gint64 id)
{
  gint32 narrow = (gint32) id;

  if (id >= 0 && id < self->vocabulary.size && self->end_ids->len < MAX_END_IDS &&
      !ggo_pipeline_is_end (self, narrow))
    g_array_append_val (self->end_ids, narrow);
}

/* Many files name only one of their end tokens, and the model would talk on past the others. */
static void
add_usual_ends (GgoPipeline *self)
{
  static const char *const spellings[] = {
    "<|endoftext|>", "<|end_of_text|>", "<|im_end|>",    "<|eot_id|>",
    "<|eom_id|>",    "<|end|>",         "<end_of_turn>", "<eos>",
  };

  ggo_pipeline_add_end (self, self->roles[GGO_ROLE_EOS]);
  for (gsize i = 0; i < G_N_ELEMENTS (spellings); i++)
    {
      gint32 id = ggo_vocabulary_find_string (&self->vocabulary, spellings[i]);

      if (ggo_vocabulary_has (&self->vocabulary, id, GGO_TOKEN_CONTROL))
        ggo_pipeline_add_end (self, id);
    }
}

static GFile *
refuse_folder (GFile *path, GCancellable *cancellable, GError **error)
{
  static const char *const others[] = { "tokenizer.model", "vocab.json", "vocab.txt",
                                        "tekken.json" };
  g_autofree char *name = g_file_get_parse_name (path);

  for (gsize i = 0; i < G_N_ELEMENTS (others); i++)
    {
      g_autoptr (GFile) other = ggo_model_file_find (path, others[i], cancellable);

      if (other != NULL)
        {
          g_set_error (error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
                       "%s: a tokenizer in %s is not supported; save it as tokenizer.json", name,
                       others[i]);
          return NULL;
        }
    }
  if (!g_cancellable_set_error_if_cancelled (cancellable, error))
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, "%s has no tokenizer.json", name);
  return NULL;
}

/* The tokenizer.json or GGUF file that @path stands for. */
static GFile *
find_file (GFile *path, GCancellable *cancellable, GError **error)
{
  g_autofree char *name = g_file_get_basename (path);
  gboolean is_folder = ggo_model_file_is_folder (path, cancellable);
  g_autoptr (GFile) file = NULL;

  if (!is_folder && (name == NULL || !(g_str_has_suffix (name, ".safetensors") ||
                                       g_str_has_suffix (name, ".safetensors.index.json"))))
    return g_object_ref (path);
  file = ggo_model_file_find (path, "tokenizer.json", cancellable);
  if (file != NULL)
    return g_steal_pointer (&file);

  file = ggo_model_file_find_weights (path, cancellable, NULL);
  if (file != NULL && ggo_model_file_is_gguf (file, cancellable))
    return g_steal_pointer (&file);
  return refuse_folder (path, cancellable, error);
}

GgoPipeline *
ggo_pipeline_load (GFile *path, GCancellable *cancellable, GError **error)
{
  g_autoptr (GFile) file = find_file (path, cancellable, error);
  g_autoptr (GgoPipeline) self = pipeline_new ();
  GgoWork work = { .cancellable = cancellable, .error = error };

  if (file == NULL)
    return NULL;
  if (ggo_model_file_is_gguf (file, cancellable))
    ggo_pipeline_read_gguf (self, file, &work);
  else
    ggo_pipeline_read_folder (self, file, &work);
  /* After a cancel, files that are there have seemed to be missing. */
  if (!ggo_work_poll (&work))
    return NULL;
  add_usual_ends (self);
  return g_steal_pointer (&self);
}
