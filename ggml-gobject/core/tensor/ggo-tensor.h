#pragma once

#include "ggml-gobject/core/base/ggo-data-type.h"

G_BEGIN_DECLS

#define GGO_TYPE_TENSOR (ggo_tensor_get_type ())

GGO_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (GgoTensor, ggo_tensor, GGO, TENSOR, GObject)

GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_new_input (const char *name,
                                 GgoDataType type,
                                 const gint64 *shape,
                                 gsize rank,
                                 GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_new_state (GgoDataType type, const gint64 *shape, gsize rank, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_new_from_bytes (GgoDataType type,
                                      const gint64 *shape,
                                      gsize rank,
                                      GBytes *bytes,
                                      GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_new_borrowing_bytes (GgoDataType type,
                                           const gint64 *shape,
                                           gsize rank,
                                           GBytes *bytes,
                                           GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_new_from_doubles (GgoDataType type,
                                        const gint64 *shape,
                                        gsize rank,
                                        const double *values,
                                        gsize n_values,
                                        GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_new_from_ints (GgoDataType type,
                                     const gint64 *shape,
                                     gsize rank,
                                     const gint64 *values,
                                     gsize n_values,
                                     GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_new_scalar (GgoDataType type, double value, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_scalar_like (GgoTensor *self, double value, GError **error);

GGO_AVAILABLE_IN_ALL
GgoDataType ggo_tensor_get_data_type (GgoTensor *self);
GGO_AVAILABLE_IN_ALL
const gint64 *ggo_tensor_get_shape (GgoTensor *self, gsize *rank);
GGO_AVAILABLE_IN_ALL
int ggo_tensor_get_rank (GgoTensor *self);
GGO_AVAILABLE_IN_ALL
gint64 ggo_tensor_get_n_elements (GgoTensor *self);
GGO_AVAILABLE_IN_ALL
guint64 ggo_tensor_get_byte_size (GgoTensor *self);
GGO_AVAILABLE_IN_0_2
gboolean ggo_tensor_is_result (GgoTensor *self);
GGO_AVAILABLE_IN_ALL
const char *ggo_tensor_get_name (GgoTensor *self);
GGO_AVAILABLE_IN_ALL
void ggo_tensor_set_name (GgoTensor *self, const char *name);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_named (GgoTensor *self, const char *name);
GGO_AVAILABLE_IN_ALL
guint64 ggo_tensor_get_id (GgoTensor *self);
GGO_AVAILABLE_IN_ALL
const char *ggo_tensor_get_operation (GgoTensor *self);
GGO_AVAILABLE_IN_ALL
GPtrArray *ggo_tensor_get_operands (GgoTensor *self);
GGO_AVAILABLE_IN_ALL
char *ggo_tensor_to_string (GgoTensor *self);
GGO_AVAILABLE_IN_ALL
void ggo_tensor_release (GgoTensor *self);

GGO_AVAILABLE_IN_ALL
GBytes *ggo_tensor_get_bytes (GgoTensor *self, GError **error);
GGO_AVAILABLE_IN_ALL
GBytes *ggo_tensor_peek_bytes (GgoTensor *self, gboolean *writable, GError **error);
GGO_AVAILABLE_IN_ALL
double *ggo_tensor_to_doubles (GgoTensor *self, gsize *n_values, GError **error);
GGO_AVAILABLE_IN_ALL
gint64 *ggo_tensor_to_ints (GgoTensor *self, gsize *n_values, GError **error);

GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_evaluate (GgoTensor *self, GCancellable *cancellable, GError **error);
GGO_AVAILABLE_IN_ALL
void ggo_tensor_evaluate_async (GgoTensor *self,
                                GCancellable *cancellable,
                                GAsyncReadyCallback callback,
                                gpointer user_data);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_evaluate_finish (GgoTensor *self, GAsyncResult *result, GError **error);

GGO_AVAILABLE_IN_ALL
guint64 ggo_get_allocated_bytes (void);

G_END_DECLS
