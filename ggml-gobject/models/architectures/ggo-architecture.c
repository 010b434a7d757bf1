#include "ggml-gobject/models/architectures/ggo-architecture-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

#define ADDRESS(name) &ggo_architecture_##name,

static const GgoArchitecture *const architectures[] = { GGO_ARCHITECTURES (ADDRESS) };

#define ANY_KIND (-1)

static const char *
get_names (const GgoArchitecture *self, gboolean is_gguf)
{
  const char *names = is_gguf ? self->gguf_name : self->model_types;

  return names != NULL ? names : "";
}

static gboolean
fits (const GgoArchitecture *self, GgoCheckpoint *folder)
{
  return self->fits == NULL || (folder != NULL && self->fits (folder));
}

/* @folder may be NULL. */
static const GgoArchitecture *
find (const char *name, gboolean is_gguf, int kind, GgoCheckpoint *folder)
{
  for (gsize i = 0; i < G_N_ELEMENTS (architectures); i++)
    {
      g_auto (GStrv) names = g_strsplit (get_names (architectures[i], is_gguf), " ", 0);

      if ((kind == ANY_KIND || kind == (int) architectures[i]->kind) &&
          g_strv_contains ((const char *const *) names, name) &&
          (is_gguf || fits (architectures[i], folder)))
        return architectures[i];
    }
  return NULL;
}

const GgoArchitecture *
ggo_architecture_find (GgoCheckpoint *checkpoint)
{
  return find (checkpoint->architecture, checkpoint->is_gguf, ANY_KIND, checkpoint);
}

const GgoArchitecture *
ggo_architecture_find_model_type (const char *model_type)
{
  return find (model_type, FALSE, ANY_KIND, NULL);
}

static void
refuse (const char *name,
        GgoArchitectureKind kind,
        gboolean is_other_kind,
        const char *known,
        GError **error)
{
  gboolean wants_decoder = kind == GGO_ARCHITECTURE_DECODER;

  if (is_other_kind)
    g_set_error (error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
                 wants_decoder ? _ ("The architecture “%s” is not supported for language models; "
                                    "load it as an embedding model or a text classifier")
                               : _ ("The architecture “%s” is not supported for embedding models "
                                    "and classifiers; load it as a language model"),
                 name);
  else
    g_set_error (
        error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
        wants_decoder
            ? _ ("The architecture “%s” is not supported for language models. These are:%s")
            : _ ("The architecture “%s” is not supported for embedding models and classifiers. "
                 "These are:%s"),
        name, known);
}

const GgoArchitecture *
ggo_architecture_require (GgoCheckpoint *checkpoint, GgoArchitectureKind kind, GError **error)
{
  const GgoArchitecture *found =
      find (checkpoint->architecture, checkpoint->is_gguf, (int) kind, checkpoint);
  g_autoptr (GString) known = NULL;

  if (found != NULL)
    return found;

  known = g_string_new (NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (architectures); i++)
    {
      const GgoArchitecture *other = architectures[i];

      if (checkpoint->is_gguf ? find (get_names (other, TRUE), TRUE, (int) kind, NULL) == other
                              : other->kind == kind && fits (other, NULL))
        g_string_append_printf (known, " %s", get_names (other, checkpoint->is_gguf));
    }

  found = ggo_architecture_find (checkpoint);
  refuse (checkpoint->architecture, kind, found != NULL && found->kind != kind, known->str, error);
  return NULL;
}
