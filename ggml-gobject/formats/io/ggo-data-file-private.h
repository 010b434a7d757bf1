/* An open file that tensors lie in.
 *
 * Reading it gives what the file held when it was opened, or a GGO_ERROR_FILE_CHANGED. A mapping
 * cannot promise that: it shows what is written later, and raises SIGBUS where the file was
 * truncated. Deleting the file, or renaming another over it, is no change. */
#pragma once

#include "ggml-gobject/core/tensor/ggo-tensor.h"

typedef struct _GgoDataFile GgoDataFile;

/* ggo_model_file_open() is the way to these. Until the file is shared, it can be told to read
 * itself into memory, or to map itself, which does nothing where that is impossible. */
GgoDataFile *ggo_data_file_open (const char *path, GError **error);
GgoDataFile *ggo_data_file_new_take (GBytes *contents);
gboolean
ggo_data_file_keep_in_memory (GgoDataFile *self, GCancellable *cancellable, GError **error);
void ggo_data_file_map (GgoDataFile *self);

/* The rest is thread-safe. */
GgoDataFile *ggo_data_file_ref (GgoDataFile *self);
void ggo_data_file_unref (GgoDataFile *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgoDataFile, ggo_data_file_unref)

guint64 ggo_data_file_get_size (const GgoDataFile *self);

/* Whether @path, with links followed, leads to this very file. */
gboolean ggo_data_file_is_at (const GgoDataFile *self, const char *path);

/* Fails with GGO_ERROR_FILE_CHANGED also if the path leads to another file by now. */
gboolean ggo_data_file_check_current (GgoDataFile *self, GError **error);

/* In both, the range must lie in the file. Only a tiny tensor is read at once. */
GBytes *ggo_data_file_read (GgoDataFile *self,
                            guint64 offset,
                            gsize size,
                            GCancellable *cancellable,
                            GError **error);
GgoTensor *ggo_data_file_new_tensor (GgoDataFile *self,
                                     guint64 offset,
                                     gsize size,
                                     GgoDataType type,
                                     const gint64 *shape,
                                     gsize rank,
                                     GError **error);
