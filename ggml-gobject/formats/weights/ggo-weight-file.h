#pragma once

#include "ggml-gobject/core/tensor/ggo-tensor.h"
#include "ggml-gobject/formats/table/ggo-weight-types.h"

G_BEGIN_DECLS

#define GGO_TYPE_WEIGHT_FILE (ggo_weight_file_get_type ())

GGO_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (GgoWeightFile, ggo_weight_file, GGO, WEIGHT_FILE, GObject)

GGO_AVAILABLE_IN_ALL
GgoWeightFile *ggo_weight_file_load (GFile *file, GCancellable *cancellable, GError **error);
GGO_AVAILABLE_IN_ALL
void ggo_weight_file_load_async (GFile *file,
                                 GCancellable *cancellable,
                                 GAsyncReadyCallback callback,
                                 gpointer user_data);
GGO_AVAILABLE_IN_ALL
GgoWeightFile *ggo_weight_file_load_finish (GAsyncResult *result, GError **error);
GGO_AVAILABLE_IN_ALL
GgoWeightFile *ggo_weight_file_load_full (GFile *file,
                                          GgoWeightFileFlags flags,
                                          GCancellable *cancellable,
                                          GError **error);
GGO_AVAILABLE_IN_ALL
void ggo_weight_file_load_full_async (GFile *file,
                                      GgoWeightFileFlags flags,
                                      GCancellable *cancellable,
                                      GAsyncReadyCallback callback,
                                      gpointer user_data);
GGO_AVAILABLE_IN_ALL
GgoWeightFile *ggo_weight_file_load_full_finish (GAsyncResult *result, GError **error);

GGO_AVAILABLE_IN_ALL
GgoWeightFormat ggo_weight_file_get_format (GgoWeightFile *self);
GGO_AVAILABLE_IN_ALL
guint64 ggo_weight_file_get_byte_size (GgoWeightFile *self);

GGO_AVAILABLE_IN_ALL
char **ggo_weight_file_get_tensor_names (GgoWeightFile *self, GError **error);
GGO_AVAILABLE_IN_ALL
gboolean ggo_weight_file_has_tensor (GgoWeightFile *self, const char *name);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_weight_file_get_tensor (GgoWeightFile *self, const char *name, GError **error);

GGO_AVAILABLE_IN_ALL
char **ggo_weight_file_get_metadata_keys (GgoWeightFile *self, GError **error);
GGO_AVAILABLE_IN_ALL
GVariant *ggo_weight_file_get_metadata (GgoWeightFile *self, const char *key, GError **error);
GGO_AVAILABLE_IN_ALL
GgoMetadataType ggo_weight_file_get_metadata_type (GgoWeightFile *self, const char *key);

GGO_AVAILABLE_IN_ALL
void ggo_weight_file_release (GgoWeightFile *self);

G_END_DECLS
