#pragma once

#include "ggml-gobject/models/loader/ggo-model-loader.h"

G_BEGIN_DECLS

#define GGO_TYPE_CACHED_MODEL (ggo_cached_model_get_type ())

GGO_AVAILABLE_IN_0_2
G_DECLARE_FINAL_TYPE (GgoCachedModel, ggo_cached_model, GGO, CACHED_MODEL, GObject)

GGO_AVAILABLE_IN_0_2
const char *ggo_cached_model_get_name (GgoCachedModel *self);

GGO_AVAILABLE_IN_0_2
const char *ggo_cached_model_get_repository (GgoCachedModel *self);

GGO_AVAILABLE_IN_0_2
GFile *ggo_cached_model_get_file (GgoCachedModel *self);

GGO_AVAILABLE_IN_0_2
guint64 ggo_cached_model_get_size (GgoCachedModel *self);

GGO_AVAILABLE_IN_0_2
GDateTime *ggo_cached_model_get_modified (GgoCachedModel *self);

GGO_AVAILABLE_IN_0_2
GgoModelKind ggo_cached_model_get_kind (GgoCachedModel *self);

GGO_AVAILABLE_IN_0_2
gboolean ggo_cached_model_get_has_vision (GgoCachedModel *self);

GGO_AVAILABLE_IN_0_2
gboolean ggo_cached_model_get_complete (GgoCachedModel *self);

GGO_AVAILABLE_IN_0_2
gboolean ggo_cached_model_get_runnable (GgoCachedModel *self);

GGO_AVAILABLE_IN_0_2
const char *ggo_cached_model_get_problem (GgoCachedModel *self);

G_END_DECLS
