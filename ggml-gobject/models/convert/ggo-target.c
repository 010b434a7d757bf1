#include "ggml-gobject/models/convert/ggo-target-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/formats/io/ggo-model-file-private.h"
#include "ggml-gobject/formats/weights/ggo-weight-file-private.h"

#define ATTRIBUTES                                                                                 \
  G_FILE_ATTRIBUTE_STANDARD_NAME "," G_FILE_ATTRIBUTE_STANDARD_TYPE "," G_FILE_ATTRIBUTE_ID_FILE

/* Of the files that hold a folder's settings, tokenizer and templates. */
static const char *const suffixes[] = { ".json", ".jinja", ".txt", ".model" };

static const char *
get_id (GFileInfo *info)
{
  return g_file_info_get_attribute_string (info, G_FILE_ATTRIBUTE_ID_FILE);
}

static gboolean
is_settings_file (GFileInfo *info)
{
  for (gsize i = 0; i < G_N_ELEMENTS (suffixes); i++)
    if (g_str_has_suffix (g_file_info_get_name (info), suffixes[i]))
      return TRUE;
  return FALSE;
}

/* Whether @folder holds such a file with the identity @id. Adds its folders to @subfolders. */
static gboolean
holds (GFile *folder, const char *id, GPtrArray *subfolders, GCancellable *cancellable)
{
  g_autoptr (GFileEnumerator) children =
      g_file_enumerate_children (folder, ATTRIBUTES, G_FILE_QUERY_INFO_NONE, cancellable, NULL);
  GFileInfo *info;
  GFile *child;

  while (children != NULL &&
         g_file_enumerator_iterate (children, &info, &child, cancellable, NULL) && info != NULL)
    {
      if (g_file_info_get_file_type (info) != G_FILE_TYPE_DIRECTORY)
        {
          if (is_settings_file (info) && g_strcmp0 (get_id (info), id) == 0)
            return TRUE;
        }
      else if (subfolders != NULL)
        g_ptr_array_add (subfolders, g_object_ref (child));
    }
  return FALSE;
}

/* The modules of an embedding model keep their settings one folder down. */
static gboolean
holds_settings (GFile *target, GFile *location, GCancellable *cancellable)
{
  g_autoptr (GFileInfo) info =
      g_file_query_info (target, ATTRIBUTES, G_FILE_QUERY_INFO_NONE, cancellable, NULL);
  g_autoptr (GPtrArray) subfolders = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (GFile) folder = ggo_model_file_is_folder (location, cancellable)
                                 ? g_object_ref (location)
                                 : g_file_get_parent (location);
  gboolean found;

  if (info == NULL || get_id (info) == NULL || folder == NULL)
    return FALSE;

  found = holds (folder, get_id (info), subfolders, cancellable);
  for (guint i = 0; i < subfolders->len && !found; i++)
    found = holds (subfolders->pdata[i], get_id (info), NULL, cancellable);
  return found;
}

gboolean
ggo_target_check (GFile *target,
                  GFile *location,
                  GgoWeightFile *weights,
                  GCancellable *cancellable,
                  GError **error)
{
  gboolean is_gguf = ggo_weight_file_get_format (weights) == GGO_WEIGHT_FORMAT_GGUF;
  g_autofree char *name = NULL;

  if (!ggo_weight_file_reads_from (weights, target) &&
      (is_gguf || !holds_settings (target, location, cancellable)))
    return !g_cancellable_set_error_if_cancelled (cancellable, error);

  name = g_file_get_parse_name (target);
  g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
               _ ("“%s” is one of the model's own files, and would be lost. Choose another name"),
               name);
  return FALSE;
}
