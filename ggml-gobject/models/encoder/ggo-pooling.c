#include "ggml-gobject/models/encoder/ggo-pooling-private.h"

#include "ggml-gobject/formats/io/ggo-model-file-private.h"

#include <math.h>

/* As in PyTorch's normalize(). */
#define MIN_NORM 1e-12

/* Each may read a file. */
#define MAX_MODULES 16

static const struct
{
  const char *name;
  const char *flag; /* the older spelling */
  int gguf;
} modes[] = {
  [GGO_POOLING_MEAN] = { "mean", "pooling_mode_mean_tokens", 1 },
  [GGO_POOLING_FIRST] = { "cls", "pooling_mode_cls_token", 2 },
  [GGO_POOLING_LAST] = { "lasttoken", "pooling_mode_lasttoken", 3 },
  [GGO_POOLING_MAX] = { "max", "pooling_mode_max_tokens", -1 },
  [GGO_POOLING_SUM_BY_ROOT] = { "mean_sqrt_len_tokens", "pooling_mode_mean_sqrt_len_tokens", -1 },
};

/* Sets @document to NULL if there is no such file. */
static gboolean
load_optional (GFile *path,
               const char *name,
               GgoJsonDocument **document,
               GCancellable *cancellable,
               GError **error)
{
  g_autoptr (GFile) file = ggo_model_file_find (path, name, cancellable);

  *document = file != NULL ? ggo_json_load (file, cancellable, error) : NULL;
  return file != NULL ? *document != NULL
                      : !g_cancellable_set_error_if_cancelled (cancellable, error);
}

static gboolean
read_mode (GgoPooling *self,
           GFile *path,
           const char *folder,
           GCancellable *cancellable,
           GError **error)
{
  g_autofree char *name = g_strconcat (folder, "/config.json", NULL);
  g_autoptr (GgoJsonDocument) document = NULL;
  const GgoJson *config;
  int n_modes = 0;

  if (folder[0] != '\0' && folder[0] != '.' && strchr (folder, '/') == NULL &&
      !load_optional (path, name, &document, cancellable, error))
    return FALSE;
  if (document == NULL)
    {
      g_set_error (
          error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
          "modules.json says that “%s” tells how to pool, but the model's folder has no such file",
          name);
      return FALSE;
    }

  config = ggo_json_document_get_root (document);
  for (gsize i = 0; i < G_N_ELEMENTS (modes); i++)
    if (ggo_json_to_boolean (ggo_json_get (config, modes[i].flag), FALSE) ||
        g_str_equal (ggo_json_to_string (ggo_json_get (config, "pooling_mode"), ""), modes[i].name))
      {
        self->mode = (GgoPoolingMode) i;
        n_modes++;
      }

  if (n_modes == 1 &&
      !ggo_json_to_boolean (ggo_json_get (config, "pooling_mode_weightedmean_tokens"), FALSE))
    return TRUE;
  g_set_error (error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
               "“%s” must choose exactly one of the poolings mean, cls, lasttoken, max and "
               "mean_sqrt_len_tokens",
               name);
  return FALSE;
}

static gboolean
read_module (GgoPooling *self,
             const GgoJson *module,
             GFile *path,
             GCancellable *cancellable,
             GError **error)
{
  const char *type = ggo_json_to_string (ggo_json_get (module, "type"), "");

  if (g_str_has_suffix (type, ".Pooling"))
    return read_mode (self, path, ggo_json_to_string (ggo_json_get (module, "path"), ""),
                      cancellable, error);

  if (g_str_has_suffix (type, ".Normalize"))
    self->normalizes = TRUE;
  else if (!g_str_has_suffix (type, ".Transformer"))
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
                   "The module “%s” in modules.json is not supported", type);
      return FALSE;
    }
  return TRUE;
}

static gboolean
read_gguf (GgoPooling *self, GgoCheckpoint *checkpoint, GError **error)
{
  gint64 type = ggo_checkpoint_get_int (checkpoint, NULL, "pooling_type", 0);
  gboolean known = type == 0;

  /* The format does not say, and llama.cpp normalises unless told otherwise. */
  self->normalizes = TRUE;
  for (gsize i = 0; i < G_N_ELEMENTS (modes); i++)
    if (modes[i].gguf == type)
      {
        self->mode = (GgoPoolingMode) i;
        known = TRUE;
      }

  if (!known)
    ggo_checkpoint_fail (checkpoint, GGO_ERROR_UNSUPPORTED,
                         "The pooling type %" G_GINT64_FORMAT " is not supported", type);
  return ggo_checkpoint_check (checkpoint, error);
}

gboolean
ggo_pooling_read (GgoPooling *self,
                  GgoCheckpoint *checkpoint,
                  GFile *file,
                  GCancellable *cancellable,
                  GError **error)
{
  g_autoptr (GgoJsonDocument) modules = NULL;
  g_autoptr (GgoJsonDocument) settings = NULL;
  const GgoJson *root;

  *self = (GgoPooling){ .mode = GGO_POOLING_MEAN };
  if (checkpoint->is_gguf)
    return read_gguf (self, checkpoint, error);

  if (!load_optional (file, "modules.json", &modules, cancellable, error) ||
      !load_optional (file, "sentence_bert_config.json", &settings, cancellable, error))
    return FALSE;

  root = ggo_json_document_get_root (settings);
  self->max_tokens = MAX (ggo_json_to_int (ggo_json_get (root, "max_seq_length"), 0), 0);
  self->lowercases = ggo_json_to_boolean (ggo_json_get (root, "do_lower_case"), FALSE);

  root = ggo_json_document_get_root (modules);
  if (ggo_json_length (root) > MAX_MODULES)
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_LIMIT, "modules.json has more than %d modules",
                   MAX_MODULES);
      return FALSE;
    }

  for (gsize i = 0; i < ggo_json_length (root); i++)
    if (!read_module (self, ggo_json_at (root, i), file, cancellable, error))
      return FALSE;
  return TRUE;
}

float
ggo_pooling_get_weight (const GgoPooling *self, gsize position, gsize length)
{
  if (self->mode == GGO_POOLING_MAX)
    return position < length ? 0 : -INFINITY;
  if (self->mode == GGO_POOLING_FIRST || self->mode == GGO_POOLING_LAST)
    return position == (self->mode == GGO_POOLING_FIRST ? 0 : length - 1) ? 1 : 0;
  if (position >= length)
    return 0;
  return 1 / (self->mode == GGO_POOLING_MEAN ? (float) length : sqrtf ((float) length));
}

GgoTensor *
ggo_pooling_build (const GgoPooling *self, GgoLayers *layers, GgoTensor *states, GgoTensor *weights)
{
  const int axis = 1;
  GgoTensor *x, *norm;

  if (self->mode == GGO_POOLING_MAX)
    x = OP (max, OP (add, states, OP (expand_dims, weights, 2)), &axis, 1, FALSE);
  else
    x = OP (squeeze, OP (matmul, OP (expand_dims, weights, 1), states), 1);
  if (!self->normalizes)
    return x;

  norm = OP (sqrt, OP (sum, OP (square, x), &axis, 1, TRUE));
  return OP (divide, x, OP (maximum, norm, OP (scalar_like, norm, MIN_NORM)));
}
