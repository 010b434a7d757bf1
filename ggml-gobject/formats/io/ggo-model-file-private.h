/* Finding and reading the files of a model, for every loader. */
#pragma once

#include <gio/gio.h>

/* Reads @file into memory. Refuses what is no regular file, is empty or is larger than @limit
 * bytes, and what was saved in place of a model: a Git LFS or git-annex pointer, a web page, a
 * PyTorch pickle. Errors name the file. */
GBytes *ggo_model_file_read (GFile *file, guint64 limit, GCancellable *cancellable, GError **error);

/* As ggo_model_file_read(), but maps a local file, read-only. Sets @mapped to whether it did. */
GBytes *
ggo_model_file_map (GFile *file, gboolean *mapped, GCancellable *cancellable, GError **error);

/* Whether @file starts as GGUF does. FALSE too if it cannot be read. */
gboolean ggo_model_file_is_gguf (GFile *file, GCancellable *cancellable);

gboolean ggo_model_file_is_folder (GFile *path, GCancellable *cancellable);

/* The file @name in the folder @path, or beside the file @path. NULL if there is none. */
GFile *ggo_model_file_find (GFile *path, const char *name, GCancellable *cancellable);

/* @path itself, or if that is a folder, the file in it that holds or lists the weights. */
GFile *ggo_model_file_find_weights (GFile *path, GCancellable *cancellable, GError **error);

/* Puts the name of @file before the message of a GGO_ERROR. GIO's own errors have it already. */
void ggo_model_file_prefix_error (GError **error, GFile *file);

/* Refuses the empty path, of which GIO would only say that it is not supported. */
gboolean ggo_model_file_check_name (GFile *file, GError **error);
