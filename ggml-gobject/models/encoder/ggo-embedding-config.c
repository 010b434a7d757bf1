#include "ggml-gobject/models/encoder/ggo-embedding-config-private.h"

void
ggo_embedding_config_clear (GgoEmbeddingConfig *self)
{
  g_strfreev (self->prompt_names);
  g_strfreev (self->prompts);
  g_free (self->default_prompt_name);
}

const char *
ggo_embedding_config_find_prompt (const GgoEmbeddingConfig *self, const char *name)
{
  /* The last of equal names wins, as in Python. */
  for (guint i = self->prompt_names != NULL ? g_strv_length (self->prompt_names) : 0; i-- > 0;)
    if (g_str_equal (self->prompt_names[i], name))
      return self->prompts[i];

  /* sentence-transformers gives every model these two. */
  return g_str_equal (name, "query") || g_str_equal (name, "document") ? "" : NULL;
}

gboolean
ggo_embedding_refuse_task (const char *kind, const char *evidence, GError **error)
{
  g_set_error (error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
               "This is no embedding model, but %s (%.200s)", kind, evidence);
  return FALSE;
}
