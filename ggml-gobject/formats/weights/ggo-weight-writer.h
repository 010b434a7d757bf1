#pragma once

#include "ggml-gobject/formats/weights/ggo-weight-file.h"

G_BEGIN_DECLS

#define GGO_TYPE_WEIGHT_WRITER (ggo_weight_writer_get_type ())

GGO_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (GgoWeightWriter, ggo_weight_writer, GGO, WEIGHT_WRITER, GObject)

GGO_AVAILABLE_IN_ALL
GgoWeightWriter *ggo_weight_writer_new (GgoWeightFormat format);

GGO_AVAILABLE_IN_ALL
gboolean ggo_weight_writer_add_tensor (GgoWeightWriter *self,
                                       const char *name,
                                       GgoTensor *tensor,
                                       GError **error);
GGO_AVAILABLE_IN_ALL
gboolean ggo_weight_writer_set_metadata (GgoWeightWriter *self,
                                         const char *key,
                                         GVariant *value,
                                         GError **error);
GGO_AVAILABLE_IN_ALL
gboolean ggo_weight_writer_set_metadata_as (GgoWeightWriter *self,
                                            const char *key,
                                            GVariant *value,
                                            GgoMetadataType type,
                                            GError **error);
GGO_AVAILABLE_IN_ALL
gboolean
ggo_weight_writer_copy_metadata (GgoWeightWriter *self, GgoWeightFile *source, GError **error);

GGO_AVAILABLE_IN_ALL
gboolean ggo_weight_writer_save (GgoWeightWriter *self,
                                 GFile *file,
                                 GCancellable *cancellable,
                                 GError **error);
GGO_AVAILABLE_IN_ALL
void ggo_weight_writer_save_async (GgoWeightWriter *self,
                                   GFile *file,
                                   GCancellable *cancellable,
                                   GAsyncReadyCallback callback,
                                   gpointer user_data);
GGO_AVAILABLE_IN_ALL
gboolean
ggo_weight_writer_save_finish (GgoWeightWriter *self, GAsyncResult *result, GError **error);

GGO_AVAILABLE_IN_ALL
void ggo_weight_writer_release (GgoWeightWriter *self);

G_END_DECLS
