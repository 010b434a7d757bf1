#pragma once

#include "ggml-gobject/models/download/ggo-cached-model.h"

G_BEGIN_DECLS

#define GGO_TYPE_MODEL_CACHE (ggo_model_cache_get_type ())

GGO_AVAILABLE_IN_0_2
G_DECLARE_FINAL_TYPE (GgoModelCache, ggo_model_cache, GGO, MODEL_CACHE, GObject)

GGO_AVAILABLE_IN_0_2
GgoModelCache *ggo_model_cache_new (GFile *folder);

GGO_AVAILABLE_IN_0_2
GFile *ggo_model_cache_get_folder (GgoModelCache *self);

GGO_AVAILABLE_IN_0_2
GPtrArray *ggo_model_cache_list (GgoModelCache *self, GCancellable *cancellable, GError **error);

GGO_AVAILABLE_IN_0_2
void ggo_model_cache_list_async (GgoModelCache *self,
                                 GCancellable *cancellable,
                                 GAsyncReadyCallback callback,
                                 gpointer user_data);

GGO_AVAILABLE_IN_0_2
GPtrArray *ggo_model_cache_list_finish (GgoModelCache *self, GAsyncResult *result, GError **error);

GGO_AVAILABLE_IN_0_2
gboolean ggo_model_cache_remove (GgoModelCache *self,
                                 const char *name,
                                 GCancellable *cancellable,
                                 GError **error);

GGO_AVAILABLE_IN_0_2
void ggo_model_cache_remove_async (GgoModelCache *self,
                                   const char *name,
                                   GCancellable *cancellable,
                                   GAsyncReadyCallback callback,
                                   gpointer user_data);

GGO_AVAILABLE_IN_0_2
gboolean ggo_model_cache_remove_finish (GgoModelCache *self, GAsyncResult *result, GError **error);

G_END_DECLS
