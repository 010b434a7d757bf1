#pragma once

#include "ggml-gobject/debug/ggo-profile-entry.h"

/* A profile fills these in before anybody else sees them. */
struct _GgoProfileEntry
{
  GObject parent_instance;

  char *name;
  char *operation;
  gint64 nanoseconds;
  gint64 n_tiles;
};

GgoProfileEntry *ggo_profile_entry_new (const char *name, const char *operation);
