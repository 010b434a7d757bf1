#pragma once

#include "ggml-gobject/core/base/ggo-macros.h"

G_BEGIN_DECLS

#define GGO_TYPE_PROFILE_ENTRY (ggo_profile_entry_get_type ())

GGO_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (GgoProfileEntry, ggo_profile_entry, GGO, PROFILE_ENTRY, GObject)

GGO_AVAILABLE_IN_ALL
const char *ggo_profile_entry_get_name (GgoProfileEntry *self);
GGO_AVAILABLE_IN_ALL
const char *ggo_profile_entry_get_operation (GgoProfileEntry *self);
GGO_AVAILABLE_IN_ALL
gint64 ggo_profile_entry_get_nanoseconds (GgoProfileEntry *self);
GGO_AVAILABLE_IN_ALL
gint64 ggo_profile_entry_get_n_tiles (GgoProfileEntry *self);

G_END_DECLS
