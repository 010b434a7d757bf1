/* The models that the cache holds, whichever program put them there. */
#pragma once

#include "ggml-gobject/hub/ggo-hub-cache-private.h"

typedef struct
{
  char *commit;
  GPtrArray *refs;      /* the names that stand for it */
  GgoHubListing *files; /* that it has; only one that it has in part has a hash, its blob's */
  gboolean is_folder;   /* whether the bare name is known to stand for safetensors */
} GgoHubSnapshot;

/* Each GGUF, ONNX and whisper.cpp file is a model. All else in a snapshot is one more, if there are
 * weights among it or no such files. */
typedef struct
{
  GgoHubSnapshot *snapshot;
  char *name;                 /* as a download takes it */
  char *tag;                  /* in that name, or NULL */
  const GgoHubEntry *weights; /* NULL for that one more, unless it has safetensors */
  gboolean is_file;
  gboolean has_weights; /* in any format */
  GPtrArray *files;     /* entries of the snapshot, which other models may share */
  guint64 size;
  gint64 modified; /* in seconds since 1970 */
} GgoHubModel;

/* Of one repository. */
typedef struct
{
  GgoHubCache cache;
  char *repository;
  GHashTable *snapshots; /* by commit */
  GPtrArray *models;
  GHashTable *partials; /* by the name of a blob, the names of the files in which it was arriving */
} GgoHubInventory;

/* None if there is no cache. */
GStrv ggo_hub_list_repositories (GFile *root, GError **error);

/* Fails only if it is cancelled. */
GgoHubInventory *ggo_hub_inventory_new (GFile *root,
                                        const char *repository,
                                        GCancellable *cancellable,
                                        GError **error);
void ggo_hub_inventory_free (GgoHubInventory *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgoHubInventory, ggo_hub_inventory_free)

/* The names in the folder “blobs” of what has arrived of @entry; NULL if it is whole. */
GPtrArray *ggo_hub_inventory_get_partials (GgoHubInventory *self, const GgoHubEntry *entry);

/* The one model that a name, which ggo_hub_settings_split_name() has split, can mean. */
GgoHubModel *
ggo_hub_inventory_find (GgoHubInventory *self, const GgoHubSettings *name, GError **error);

/* In ggo-hub-removal.c. Once it has begun to delete, it goes on to the end. */
gboolean ggo_hub_remove (GFile *root, const char *name, GCancellable *cancellable, GError **error);
