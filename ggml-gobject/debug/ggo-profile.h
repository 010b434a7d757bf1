#pragma once

#include "ggml-gobject/core/plan/ggo-compute-plan.h"
#include "ggml-gobject/debug/ggo-profile-entry.h"

G_BEGIN_DECLS

#define GGO_TYPE_PROFILE (ggo_profile_get_type ())

GGO_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (GgoProfile, ggo_profile, GGO, PROFILE, GObject)

GGO_AVAILABLE_IN_ALL
GgoProfile *ggo_profile_collect (GgoComputePlan *plan, GCancellable *cancellable, GError **error);
GGO_AVAILABLE_IN_ALL
void ggo_profile_collect_async (GgoComputePlan *plan,
                                GCancellable *cancellable,
                                GAsyncReadyCallback callback,
                                gpointer user_data);
GGO_AVAILABLE_IN_ALL
GgoProfile *ggo_profile_collect_finish (GAsyncResult *result, GError **error);
GGO_AVAILABLE_IN_ALL
GPtrArray *ggo_profile_get_nodes (GgoProfile *self);
GGO_AVAILABLE_IN_ALL
GPtrArray *ggo_profile_get_operations (GgoProfile *self);
GGO_AVAILABLE_IN_ALL
gint64 ggo_profile_get_nanoseconds (GgoProfile *self);
GGO_AVAILABLE_IN_ALL
char *ggo_profile_to_string (GgoProfile *self);
GGO_AVAILABLE_IN_ALL
gboolean
ggo_profile_save (GgoProfile *self, GFile *file, GCancellable *cancellable, GError **error);
GGO_AVAILABLE_IN_ALL
void ggo_profile_save_async (GgoProfile *self,
                             GFile *file,
                             GCancellable *cancellable,
                             GAsyncReadyCallback callback,
                             gpointer user_data);
GGO_AVAILABLE_IN_ALL
gboolean ggo_profile_save_finish (GgoProfile *self, GAsyncResult *result, GError **error);

G_END_DECLS
