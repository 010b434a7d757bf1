/* Finds a tokenizer's file, and has it read. */
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/base/ggo-memory-private.h"
#include "ggml-gobject/core/call/ggo-heap-private.h"
#include "ggml-gobject/formats/io/ggo-model-file-private.h"
#include "ggml-gobject/text/tokenizer/ggo-pipeline-private.h"

#include <string.h>

/* Names the special tokens that the files only give an id for. */
static void
name_roles (GgoPipeline *self)
{
  for (int role = 0; role < GGO_N_ROLES; role++)
    {
      const char *spelling;
      gsize length;

      if (self->roles[role] < 0 || g_hash_table_contains (self->named_tokens, ggo_role_names[role]))
        continue;
      spelling = ggo_vocabulary_spell (&self->vocabulary, self->roles[role], &length);
      g_hash_table_insert (self->named_tokens, g_strdup (ggo_role_names[role]),
                           g_utf8_make_valid (spelling, (gssize) length));
    }
}

static GFile *
refuse_folder (GFile *path, GCancellable *cancellable, GError **error)
{
  g_autoptr (GFile) tekken = ggo_model_file_find (path, "tekken.json", cancellable);
  g_autofree char *name = g_file_get_parse_name (path);

  if (tekken != NULL)
    g_set_error (error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
                 _ ("%s: a tokenizer in tekken.json is not supported; save it as tokenizer.json"),
                 name);
  else if (!g_cancellable_set_error_if_cancelled (cancellable, error))
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                 _ ("%s has no tokenizer.json, vocab.txt, vocab.json or SentencePiece model"),
                 name);
  return NULL;
}

/* The tokenizer's file or GGUF file that @path stands for. */
static GFile *
find_file (GFile *path, GCancellable *cancellable, GError **error)
{
  g_autofree char *name = g_file_get_basename (path);
  gboolean is_folder = ggo_model_file_is_folder (path, cancellable);
  g_autoptr (GFile) file = NULL;
  g_autoptr (GFile) weights = NULL;

  if (!is_folder && (name == NULL || !(g_str_has_suffix (name, ".safetensors") ||
                                       g_str_has_suffix (name, ".safetensors.index.json"))))
    return g_object_ref (path);
  file = ggo_tokenizer_files_find (path, cancellable);
  if (file != NULL && ggo_tokenizer_file_is_whole (file))
    return g_steal_pointer (&file);

  /* The other files need settings, which GGUF has within. */
  weights = ggo_model_file_find_weights (path, cancellable, NULL);
  if (weights != NULL && ggo_model_file_is_gguf (weights, cancellable))
    return g_steal_pointer (&weights);
  return file != NULL ? g_steal_pointer (&file) : refuse_folder (path, cancellable, error);
}

static gsize
measure (const GgoPipeline *self)
{
  gsize size = ggo_vocabulary_get_byte_size (&self->vocabulary) +
               ggo_added_tokens_get_byte_size (self->raw_tokens) +
               ggo_added_tokens_get_byte_size (self->normalized_tokens) +
               (self->bpe != NULL ? ggo_bpe_get_byte_size (self->bpe) : 0) +
               (self->unigram != NULL ? ggo_unigram_get_byte_size (self->unigram) : 0);

  for (int kind = 0; kind < GGO_N_TEMPLATES; kind++)
    size += self->templates[kind] != NULL ? strlen (self->templates[kind]) : 0;
  return size;
}

GgoPipeline *
ggo_pipeline_load (GFile *path, GCancellable *cancellable, GError **error)
{
  g_autoptr (GFile) file = find_file (path, cancellable, error);
  g_autoptr (GgoPipeline) self = ggo_pipeline_new ();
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
  ggo_pipeline_add_usual_ends (self);
  name_roles (self);
  self->byte_size = measure (self);
  ggo_memory_add (self->byte_size);
  ggo_heap_add (self->byte_size);
  return g_steal_pointer (&self);
}
