#pragma once

#include "ggml-gobject/core/plan/ggo-compute-plan.h"

G_BEGIN_DECLS

#define GGO_TYPE_ONNX_MODEL (ggo_onnx_model_get_type ())

GGO_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (GgoOnnxModel, ggo_onnx_model, GGO, ONNX_MODEL, GObject)

GGO_AVAILABLE_IN_ALL
char **ggo_onnx_model_list_operators (void);

GGO_AVAILABLE_IN_ALL
GgoOnnxModel *ggo_onnx_model_load (GFile *file, GCancellable *cancellable, GError **error);

GGO_AVAILABLE_IN_ALL
void ggo_onnx_model_load_async (GFile *file,
                                GCancellable *cancellable,
                                GAsyncReadyCallback callback,
                                gpointer user_data);

GGO_AVAILABLE_IN_ALL
GgoOnnxModel *ggo_onnx_model_load_finish (GAsyncResult *result, GError **error);

GGO_AVAILABLE_IN_ALL
char **ggo_onnx_model_get_input_names (GgoOnnxModel *self);

GGO_AVAILABLE_IN_ALL
char **ggo_onnx_model_get_output_names (GgoOnnxModel *self);

GGO_AVAILABLE_IN_ALL
GgoDataType ggo_onnx_model_get_data_type (GgoOnnxModel *self, const char *name, GError **error);

GGO_AVAILABLE_IN_ALL
GArray *ggo_onnx_model_get_shape (GgoOnnxModel *self, const char *name, GError **error);

GGO_AVAILABLE_IN_ALL
char **ggo_onnx_model_get_axis_names (GgoOnnxModel *self, const char *name, GError **error);

GGO_AVAILABLE_IN_ALL
GPtrArray *ggo_onnx_model_compute (GgoOnnxModel *self,
                                   GHashTable *inputs,
                                   GCancellable *cancellable,
                                   GError **error);

GGO_AVAILABLE_IN_ALL
void ggo_onnx_model_compute_async (GgoOnnxModel *self,
                                   GHashTable *inputs,
                                   GCancellable *cancellable,
                                   GAsyncReadyCallback callback,
                                   gpointer user_data);

GGO_AVAILABLE_IN_ALL
GPtrArray *ggo_onnx_model_compute_finish (GgoOnnxModel *self, GAsyncResult *result, GError **error);

GGO_AVAILABLE_IN_ALL
GgoComputePlan *ggo_onnx_model_prepare_plan (GgoOnnxModel *self,
                                             GHashTable *inputs,
                                             GCancellable *cancellable,
                                             GError **error);

GGO_AVAILABLE_IN_ALL
void ggo_onnx_model_prepare_plan_async (GgoOnnxModel *self,
                                        GHashTable *inputs,
                                        GCancellable *cancellable,
                                        GAsyncReadyCallback callback,
                                        gpointer user_data);

GGO_AVAILABLE_IN_ALL
GgoComputePlan *
ggo_onnx_model_prepare_plan_finish (GgoOnnxModel *self, GAsyncResult *result, GError **error);

GGO_AVAILABLE_IN_ALL
void ggo_onnx_model_release (GgoOnnxModel *self);

G_END_DECLS
