#include "ggml-gobject/debug/ggo-profile-entry-private.h"

/**
 * GgoProfileEntry:
 *
 * The time of one node or one operation in a [class@GGML.Profile]. It never changes.
 */

G_DEFINE_FINAL_TYPE (GgoProfileEntry, ggo_profile_entry, G_TYPE_OBJECT)

static void
ggo_profile_entry_finalize (GObject *object)
{
  GgoProfileEntry *self = GGO_PROFILE_ENTRY (object);

  g_free (self->name);
  g_free (self->operation);

  G_OBJECT_CLASS (ggo_profile_entry_parent_class)->finalize (object);
}

static void
ggo_profile_entry_class_init (GgoProfileEntryClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ggo_profile_entry_finalize;
}

static void
ggo_profile_entry_init (GgoProfileEntry *self)
{
}

GgoProfileEntry *
ggo_profile_entry_new (const char *name, const char *operation)
{
  GgoProfileEntry *self = g_object_new (GGO_TYPE_PROFILE_ENTRY, NULL);

  self->name = g_strdup (name);
  self->operation = g_strdup (operation);
  return self;
}

/**
 * ggo_profile_entry_get_name:
 * @self: an entry
 *
 * Gets the label of the node, the labels of fused nodes joined by " + ", or for the total of an
 * operation its name.
 *
 * Returns: (nullable): the name
 */
const char *
ggo_profile_entry_get_name (GgoProfileEntry *self)
{
  g_return_val_if_fail (GGO_IS_PROFILE_ENTRY (self), NULL);

  return self->name;
}

/**
 * ggo_profile_entry_get_operation:
 * @self: an entry
 *
 * Gets the operation, or the operations of fused nodes joined by " + ".
 *
 * Returns: (nullable): its name
 */
const char *
ggo_profile_entry_get_operation (GgoProfileEntry *self)
{
  g_return_val_if_fail (GGO_IS_PROFILE_ENTRY (self), NULL);

  return self->operation;
}

/**
 * ggo_profile_entry_get_nanoseconds:
 * @self: an entry
 *
 * Gets the time that the tiles took, summed over all threads.
 *
 * Returns: the time
 */
gint64
ggo_profile_entry_get_nanoseconds (GgoProfileEntry *self)
{
  g_return_val_if_fail (GGO_IS_PROFILE_ENTRY (self), 0);

  return self->nanoseconds;
}

/**
 * ggo_profile_entry_get_n_tiles:
 * @self: an entry
 *
 * Counts the tiles that ran.
 *
 * Returns: their number
 */
gint64
ggo_profile_entry_get_n_tiles (GgoProfileEntry *self)
{
  g_return_val_if_fail (GGO_IS_PROFILE_ENTRY (self), 0);

  return self->n_tiles;
}
