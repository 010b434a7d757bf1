/* Finding and reading the files of a model, for every loader. */
#pragma once

#include "ggml-gobject/formats/io/ggo-data-file-private.h"
#include "ggml-gobject/formats/io/ggo-weight-file-flags.h"

/* Opens @file as @flags say; one that is not local is read into memory. Refuses what is no regular
 * file or is empty, and what was saved in place of a model: a Git LFS or git-annex pointer, a web
 * page, a PyTorch pickle. Errors name the file. */
GgoDataFile *ggo_model_file_open (GFile *file,
                                  GgoWeightFileFlags flags,
                                  GCancellable *cancellable,
                                  GError **error);

/* The same for all of a file, which must have at most @limit bytes. */
GBytes *ggo_model_file_read (GFile *file, guint64 limit, GCancellable *cancellable, GError **error);

/* Whether @file starts as GGUF does, or as whisper.cpp's files do, which load as if they were GGUF.
 * FALSE too if it cannot be read. */
gboolean ggo_model_file_is_gguf (GFile *file, GCancellable *cancellable);

gboolean ggo_model_file_is_folder (GFile *path, GCancellable *cancellable);

/* The file @name in the folder @path, or beside the file @path. NULL if there is none. */
GFile *ggo_model_file_find (GFile *path, const char *name, GCancellable *cancellable);

/* @path itself, or if that is a folder, the file in it that holds or lists the weights. */
GFile *ggo_model_file_find_weights (GFile *path, GCancellable *cancellable, GError **error);

/* Puts the name of @file before the message of a GGO_ERROR. GIO's own errors have it already,
 * and so has GGO_ERROR_FILE_CHANGED. */
void ggo_model_file_prefix_error (GError **error, GFile *file);

/* Refuses the empty path, of which GIO would only say that it is not supported. */
gboolean ggo_model_file_check_name (GFile *file, GError **error);
