#include "ggml-gobject/formats/io/ggo-model-file-private.h"

#include "ggml-gobject/core/base/ggo-error.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>

#define READ_CHUNK_SIZE ((gsize) 1 << 20)
#define SNIFF_SIZE 256

void
ggo_model_file_prefix_error (GError **error, GFile *file)
{
  if (error != NULL && *error != NULL && (*error)->domain == GGO_ERROR)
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

  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_FILENAME, "The path is empty");
  return FALSE;
}

/* Each prefix is long enough not to be the length of a safetensors header. */
static gboolean
check_start (GFile *file, const char *data, gsize size, GError **error)
{
  static const char lfs[] = "This is a Git LFS pointer, not the file itself; run “git lfs pull”";
  static const char annex[] = "This is a git-annex pointer, not the file itself";
  static const char html[] = "This is an HTML page, not a model file; download the raw file";
  static const char pickle[] =
      "This is a PyTorch pickle or ZIP archive; save the model as safetensors or GGUF";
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
    return refuse (file, GGO_ERROR, GGO_ERROR_UNSUPPORTED, pickle, error);

  if (g_str_has_prefix (text, "\xef\xbb\xbf"))
    text += 3;
  while (g_ascii_isspace (*text))
    text++;

  for (gsize i = 0; i < G_N_ELEMENTS (impostors); i++)
    if (g_ascii_strncasecmp (text, impostors[i].prefix, strlen (impostors[i].prefix)) == 0)
      return refuse (file, GGO_ERROR, impostors[i].code, impostors[i].cause, error);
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
      return *size > 0 || refuse (file, GGO_ERROR, GGO_ERROR_MALFORMED, "The file is empty", error);
    case G_FILE_TYPE_SYMBOLIC_LINK:
      return refuse (file, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                     "This is a link to a file that is missing", error);
    case G_FILE_TYPE_DIRECTORY:
      return refuse (file, G_IO_ERROR, G_IO_ERROR_IS_DIRECTORY, "This is a folder", error);
    default:
      return refuse (file, G_IO_ERROR, G_IO_ERROR_NOT_REGULAR_FILE, "This is not a regular file",
                     error);
    }
}

GBytes *
ggo_model_file_read (GFile *file, guint64 limit, GCancellable *cancellable, GError **error)
{
  g_autoptr (GFileInputStream) stream = NULL;
  g_autofree char *data = NULL;
  guint64 size = 0;

  if (!query_size (file, &size, cancellable, error))
    return NULL;
  if (size > limit || (data = g_try_malloc (size)) == NULL)
    {
      if (size > limit)
        g_set_error (error, GGO_ERROR, GGO_ERROR_LIMIT,
                     "The file has %" G_GUINT64_FORMAT
                     " bytes, and the limit is %" G_GUINT64_FORMAT,
                     size, limit);
      else
        g_set_error (error, GGO_ERROR, GGO_ERROR_NO_MEMORY,
                     "No memory for the file's %" G_GUINT64_FORMAT " bytes", size);
      ggo_model_file_prefix_error (error, file);
      return NULL;
    }

  stream = g_file_read (file, cancellable, error);
  if (stream == NULL)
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
          refuse (file, GGO_ERROR, GGO_ERROR_MALFORMED, "The file was truncated while it was read",
                  error);
          return NULL;
        }
      if (offset == 0 && !check_start (file, data, got, error))
        return NULL;
    }

  return g_bytes_new_take (g_steal_pointer (&data), size);
}

GBytes *
ggo_model_file_map (GFile *file, gboolean *mapped, GCancellable *cancellable, GError **error)
{
  g_autoptr (GMappedFile) mapping = NULL;
  g_autoptr (GError) failure = NULL;
  guint64 size;
  int fd;

  *mapped = FALSE;
  if (!g_file_is_native (file) || g_file_peek_path (file) == NULL)
    return ggo_model_file_read (file, G_MAXSSIZE, cancellable, error);
  if (!query_size (file, &size, cancellable, error))
    return NULL;

  fd = g_open (g_file_peek_path (file), O_RDONLY | O_CLOEXEC | O_NONBLOCK, 0);
  if (fd < 0)
    {
      int code = errno;

      refuse (file, G_IO_ERROR, g_io_error_from_errno (code), g_strerror (code), error);
      return NULL;
    }
  mapping = g_mapped_file_new_from_fd (fd, FALSE, &failure);
  g_close (fd, NULL);

  /* Some file systems cannot map. */
  if (mapping == NULL || g_mapped_file_get_length (mapping) == 0)
    return ggo_model_file_read (file, G_MAXSSIZE, cancellable, error);
  if (!check_start (file, g_mapped_file_get_contents (mapping), g_mapped_file_get_length (mapping),
                    error))
    return NULL;

  *mapped = TRUE;
  return g_mapped_file_get_bytes (mapping);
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
         memcmp (magic, "GGUF", sizeof magic) == 0;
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
  RANK_PICKLE,
  RANK_NONE,
} Rank;

static Rank
rank_name (const char *name)
{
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
  if (g_str_has_suffix (name, ".gguf") && !g_str_has_prefix (name, "mmproj"))
    return RANK_GGUF;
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
    refuse (path, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, "The folder holds no safetensors or GGUF file",
            error);
  else if (best_rank == RANK_PICKLE)
    refuse (path, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
            "The folder's weights are a PyTorch pickle; save the model as safetensors or GGUF",
            error);
  else if (ambiguous)
    refuse (path, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
            "The folder holds several weight files and no index of them; name one file", error);
  else
    return g_steal_pointer (&best);
  return NULL;
}
