#include "ggml-gobject/formats/io/ggo-model-file-private.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/base/ggo-memory-private.h"

#include <string.h>

#define READ_CHUNK_SIZE ((gsize) 1 << 20)
#define SNIFF_SIZE 256

void
ggo_model_file_prefix_error (GError **error, GFile *file)
{
  if (error != NULL && *error != NULL && (*error)->domain == GGO_ERROR &&
      (*error)->code != GGO_ERROR_FILE_CHANGED)
    {
      g_autofree char *name = g_file_get_parse_name (file);

      g_prefix_error (error, "%s: ", name);
    }
}

static gboolean
refuse (GFile *file, GQuark domain, int code, const char *cause, GError **error)
{
  g_autofree char *name = g_file_get_parse_name (file);

  g_set_error (error, domain, code, "%s: %s", name, cause);
  return FALSE;
}

gboolean
ggo_model_file_check_name (GFile *file, GError **error)
{
  g_autofree char *uri = g_file_get_uri (file);

  if (uri[0] != '\0')
    return TRUE;

  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_FILENAME, _ ("The path is empty"));
  return FALSE;
}

/* Each prefix is long enough not to be the length of a safetensors header. */
static gboolean
check_start (GFile *file, const char *data, gsize size, GError **error)
{
  static const char lfs[] =
      N_ ("This is a Git LFS pointer, not the file itself; run “git lfs pull”");
  static const char annex[] = N_ ("This is a git-annex pointer, not the file itself");
  static const char html[] = N_ ("This is an HTML page, not a model file; download the raw file");
  static const char pickle[] =
      N_ ("This is a PyTorch pickle or ZIP archive; save the model as safetensors or GGUF");
  static const struct
  {
    const char *prefix;
    GgoError code;
    const char *cause;
  } impostors[] = {
    { "version https://git-lfs", GGO_ERROR_MALFORMED, lfs },
    { "/annex/objects/", GGO_ERROR_MALFORMED, annex },
    { "<!doctype html", GGO_ERROR_MALFORMED, html },
    { "<html", GGO_ERROR_MALFORMED, html },
    { "<head", GGO_ERROR_MALFORMED, html },
    { "\x80\x02\x8a\x0a\x6c", GGO_ERROR_UNSUPPORTED, pickle },
  };
  char start[SNIFF_SIZE + 1] = { 0 };
  const char *text = start;

  memcpy (start, data, MIN (size, SNIFF_SIZE));
  if (memcmp (start, "PK\x03\x04", 4) == 0 && start[8] != '{')
    return refuse (file, GGO_ERROR, GGO_ERROR_UNSUPPORTED, _ (pickle), error);

  if (g_str_has_prefix (text, "\xef\xbb\xbf"))
    text += 3;
  while (g_ascii_isspace (*text))
    text++;

  for (gsize i = 0; i < G_N_ELEMENTS (impostors); i++)
    if (g_ascii_strncasecmp (text, impostors[i].prefix, strlen (impostors[i].prefix)) == 0)
      return refuse (file, GGO_ERROR, impostors[i].code, _ (impostors[i].cause), error);
  return TRUE;
}

/* Asked before opening, since opening a pipe would block for good. */
static gboolean
query_size (GFile *file, guint64 *size, GCancellable *cancellable, GError **error)
{
  g_autoptr (GFileInfo) info = NULL;

  if (g_cancellable_set_error_if_cancelled (cancellable, error) ||
      !ggo_model_file_check_name (file, error))
    return FALSE;
  info = g_file_query_info (file, G_FILE_ATTRIBUTE_STANDARD_TYPE "," G_FILE_ATTRIBUTE_STANDARD_SIZE,
                            G_FILE_QUERY_INFO_NONE, cancellable, error);
  if (info == NULL)
    return FALSE;

  switch (g_file_info_get_file_type (info))
    {
    case G_FILE_TYPE_REGULAR:
      *size = g_file_info_get_attribute_uint64 (info, G_FILE_ATTRIBUTE_STANDARD_SIZE);
      return TRUE;
    case G_FILE_TYPE_SYMBOLIC_LINK:
      return refuse (file, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                     _ ("This is a link to a file that is missing"), error);
    case G_FILE_TYPE_DIRECTORY:
      return refuse (file, G_IO_ERROR, G_IO_ERROR_IS_DIRECTORY, _ ("This is a folder"), error);
    default:
      return refuse (file, G_IO_ERROR, G_IO_ERROR_NOT_REGULAR_FILE,
                     _ ("This is not a regular file"), error);
    }
}

static GgoDataFile *
read_stream (GFile *file, gsize size, GCancellable *cancellable, GError **error)
{
  g_autoptr (GFileInputStream) stream = g_file_read (file, cancellable, error);
  g_autofree char *data =
      stream != NULL ? ggo_memory_allocate (size, N_ ("the file’s contents"), error) : NULL;

  if (data == NULL)
    return NULL;

  for (gsize offset = 0; offset < size; offset += READ_CHUNK_SIZE)
    {
      gsize wanted = MIN (size - offset, READ_CHUNK_SIZE);
      gsize got;

      if (g_cancellable_set_error_if_cancelled (cancellable, error) ||
          !g_input_stream_read_all (G_INPUT_STREAM (stream), data + offset, wanted, &got,
                                    cancellable, error))
        return NULL;
      if (got < wanted)
        {
          refuse (file, GGO_ERROR, GGO_ERROR_FILE_CHANGED,
                  _ ("The file was truncated while it was read"), error);
          return NULL;
        }
    }

  return ggo_data_file_new_take (ggo_memory_bytes_new_take (g_steal_pointer (&data), size));
}

static gboolean
check_size (GFile *file, guint64 size, guint64 limit, GError **error)
{
  if (size == 0)
    return refuse (file, GGO_ERROR, GGO_ERROR_MALFORMED, _ ("The file is empty"), error);
  if (size <= limit)
    return TRUE;

  g_set_error (error, GGO_ERROR, GGO_ERROR_LIMIT,
               _ ("The file has %" PRIu64 " bytes, and the limit is %" PRIu64), size, limit);
  ggo_model_file_prefix_error (error, file);
  return FALSE;
}

static GgoDataFile *
open_within (GFile *file, guint64 limit, GCancellable *cancellable, GError **error)
{
  const char *path = g_file_is_native (file) ? g_file_peek_path (file) : NULL;
  g_autoptr (GgoDataFile) data = NULL;
  g_autoptr (GBytes) start = NULL;
  guint64 size = 0;

  if (!query_size (file, &size, cancellable, error) || !check_size (file, size, limit, error))
    return NULL;

  data = path != NULL ? ggo_data_file_open (path, error)
                      : read_stream (file, size, cancellable, error);
  if (data == NULL)
    {
      ggo_model_file_prefix_error (error, file);
      return NULL;
    }

  /* It may have been overwritten just now. */
  size = ggo_data_file_get_size (data);
  if (!check_size (file, size, limit, error) ||
      (start = ggo_data_file_read (data, 0, MIN (size, SNIFF_SIZE), cancellable, error)) == NULL ||
      !check_start (file, g_bytes_get_data (start, NULL), g_bytes_get_size (start), error))
    return NULL;
  return g_steal_pointer (&data);
}

GgoDataFile *
ggo_model_file_open (GFile *file,
                     GgoWeightFileFlags flags,
                     GCancellable *cancellable,
                     GError **error)
{
  g_autoptr (GgoDataFile) data = NULL;

  if (flags > GGO_WEIGHT_FILE_FLAGS_MAPPED)
    {
      if (flags == (GGO_WEIGHT_FILE_FLAGS_MAPPED | GGO_WEIGHT_FILE_FLAGS_UNMAPPED))
        g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                             _ ("A file cannot be both mapped and unmapped"));
      else
        g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT, _ ("Unknown flags 0x%x"), flags);
      return NULL;
    }

  data = open_within (file, G_MAXSSIZE, cancellable, error);
  if (data == NULL)
    return NULL;

  if (flags == GGO_WEIGHT_FILE_FLAGS_MAPPED)
    ggo_data_file_map (data);
  if (flags == GGO_WEIGHT_FILE_FLAGS_UNMAPPED &&
      !ggo_data_file_keep_in_memory (data, cancellable, error))
    {
      ggo_model_file_prefix_error (error, file);
      return NULL;
    }
  return g_steal_pointer (&data);
}

GBytes *
ggo_model_file_read (GFile *file, guint64 limit, GCancellable *cancellable, GError **error)
{
  g_autoptr (GgoDataFile) data = open_within (file, limit, cancellable, error);
  GBytes *contents;

  if (data == NULL)
    return NULL;

  contents = ggo_data_file_read (data, 0, ggo_data_file_get_size (data), cancellable, error);
  if (contents == NULL)
    ggo_model_file_prefix_error (error, file);
  return contents;
}

gboolean
ggo_model_file_is_gguf (GFile *file, GCancellable *cancellable)
{
  g_autoptr (GFileInputStream) stream = NULL;
  char magic[4] = { 0 };
  guint64 size;

  return query_size (file, &size, cancellable, NULL) &&
         (stream = g_file_read (file, cancellable, NULL)) != NULL &&
         g_input_stream_read_all (G_INPUT_STREAM (stream), magic, sizeof magic, NULL, cancellable,
                                  NULL) &&
         (memcmp (magic, "GGUF", sizeof magic) == 0 || memcmp (magic, "lmgg", sizeof magic) == 0);
}

gboolean
ggo_model_file_is_folder (GFile *path, GCancellable *cancellable)
{
  return g_file_query_file_type (path, G_FILE_QUERY_INFO_NONE, cancellable) ==
         G_FILE_TYPE_DIRECTORY;
}

GFile *
ggo_model_file_find (GFile *path, const char *name, GCancellable *cancellable)
{
  g_autoptr (GFile) folder =
      ggo_model_file_is_folder (path, cancellable) ? g_object_ref (path) : g_file_get_parent (path);
  g_autoptr (GFile) file = folder != NULL ? g_file_resolve_relative_path (folder, name) : NULL;

  return file != NULL && g_file_query_exists (file, cancellable) ? g_steal_pointer (&file) : NULL;
}

/* The lower, the better. A folder's weights are the one file of the best rank in it. */
typedef enum
{
  RANK_STANDARD_FILE,
  RANK_STANDARD_INDEX,
  RANK_INDEX,
  RANK_SAFETENSORS,
  RANK_GGUF,
  RANK_WHISPER_CPP,
  RANK_PICKLE,
  RANK_NONE,
} Rank;

static Rank
rank_name (const char *spelling)
{
  g_autofree char *name = g_ascii_strdown (spelling, -1);

  if (name[0] == '.')
    return RANK_NONE;
  if (g_str_equal (name, "model.safetensors"))
    return RANK_STANDARD_FILE;
  if (g_str_equal (name, "model.safetensors.index.json"))
    return RANK_STANDARD_INDEX;
  if (g_str_has_suffix (name, ".safetensors.index.json"))
    return RANK_INDEX;
  if (g_str_has_suffix (name, ".safetensors"))
    return RANK_SAFETENSORS;
  if (g_pattern_match_simple ("*-????\?-of-?????.gguf", name))
    return strstr (name, "-00001-of-") != NULL ? RANK_GGUF : RANK_NONE;
  if (g_str_has_suffix (name, ".gguf") && strstr (name, "mmproj") == NULL)
    return RANK_GGUF;
  if (g_pattern_match_simple ("ggml-*.bin", name))
    return RANK_WHISPER_CPP;
  if (g_pattern_match_simple ("pytorch_model*.bin", name) || g_str_has_suffix (name, ".pth") ||
      g_str_has_suffix (name, ".pt"))
    return RANK_PICKLE;
  return RANK_NONE;
}

GFile *
ggo_model_file_find_weights (GFile *path, GCancellable *cancellable, GError **error)
{
  g_autoptr (GFileEnumerator) children = NULL;
  g_autoptr (GFile) best = NULL;
  Rank best_rank = RANK_NONE;
  gboolean ambiguous = FALSE;

  if (!ggo_model_file_is_folder (path, cancellable))
    return g_object_ref (path);

  children = g_file_enumerate_children (path, G_FILE_ATTRIBUTE_STANDARD_NAME,
                                        G_FILE_QUERY_INFO_NONE, cancellable, error);
  if (children == NULL)
    return NULL;

  while (TRUE)
    {
      GFileInfo *info;
      GFile *child;
      Rank rank;

      if (!g_file_enumerator_iterate (children, &info, &child, cancellable, error))
        return NULL;
      if (info == NULL)
        break;

      rank = rank_name (g_file_info_get_name (info));
      if (rank <= best_rank)
        {
          ambiguous = rank == best_rank;
          best_rank = rank;
          g_set_object (&best, child);
        }
    }

  if (best_rank == RANK_NONE)
    refuse (path, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
            _ ("The folder holds no safetensors or GGUF file"), error);
  else if (best_rank == RANK_PICKLE)
    refuse (path, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
            _ ("The folder's weights are a PyTorch pickle; save the model as safetensors or GGUF"),
            error);
  else if (ambiguous)
    refuse (path, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
            _ ("The folder holds several weight files and no index of them; name one file"), error);
  else
    return g_steal_pointer (&best);
  return NULL;
}
