#include "ggml-gobject/hub/ggo-hub-inventory-private.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/hub/ggo-hub-choice-private.h"
#include "ggml-gobject/hub/ggo-hub-weights-private.h"

#include <glib/gstdio.h>
#include <stdint.h>

/* No tokenizer is this large. */
#define MIN_WEIGHTS_SIZE ((guint64) 64 << 20)
#define MIN_SHORT_COMMIT_LENGTH 7

static void
snapshot_free (gpointer data)
{
  GgoHubSnapshot *snapshot = data;

  g_free (snapshot->commit);
  g_ptr_array_unref (snapshot->refs);
  g_tree_unref (snapshot->files);
  g_free (snapshot);
}

static void
model_free (gpointer data)
{
  GgoHubModel *model = data;

  g_free (model->name);
  g_free (model->tag);
  g_ptr_array_unref (model->files);
  g_free (model);
}

GStrv
ggo_hub_list_repositories (GFile *root, GError **error)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();
  g_autoptr (GError) failure = NULL;
  g_autoptr (GFileEnumerator) children = g_file_enumerate_children (
      root, G_FILE_ATTRIBUTE_STANDARD_NAME, G_FILE_QUERY_INFO_NONE, NULL, &failure);
  GFileInfo *info;

  while (children != NULL && g_file_enumerator_iterate (children, &info, NULL, NULL, &failure) &&
         info != NULL)
    if (g_str_has_prefix (g_file_info_get_name (info), GGO_HUB_FOLDER_PREFIX))
      {
        g_autoptr (GString) name =
            g_string_new (g_file_info_get_name (info) + strlen (GGO_HUB_FOLDER_PREFIX));

        g_string_replace (name, "--", "/", 0);
        if (ggo_hub_is_repository (name->str))
          g_strv_builder_add (names, name->str);
      }

  if (failure == NULL || g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_NOT_FOUND))
    return g_strv_builder_end (names);
  g_propagate_error (error, g_steal_pointer (&failure));
  return NULL;
}

static GDir *
open_folder (GgoHubInventory *self, const char *name)
{
  g_autofree char *path = g_build_filename (self->cache.folder, name, NULL);

  return g_dir_open (path, 0, NULL);
}

/* They are HASH.incomplete, or from newer versions of huggingface_hub, HASH.RANDOM.incomplete. */
static void
find_partials (GgoHubInventory *self)
{
  g_autoptr (GDir) blobs = open_folder (self, "blobs");
  const char *name;

  while (blobs != NULL && (name = g_dir_read_name (blobs)) != NULL)
    if (g_str_has_suffix (name, GGO_HUB_PARTIAL_SUFFIX))
      {
        g_autofree char *blob = g_strndup (name, strcspn (name, "."));

        if (!g_hash_table_contains (self->partials, blob))
          g_hash_table_insert (self->partials, g_strdup (blob),
                               g_ptr_array_new_with_free_func (g_free));
        g_ptr_array_add (g_hash_table_lookup (self->partials, blob), g_strdup (name));
      }
}

/* A partial blob counts for the first commit that lacks it, which adds it to @claimed. */
static void
add_partial_files (GgoHubInventory *self,
                   GgoHubSnapshot *snapshot,
                   GgoHubListing *listing,
                   GHashTable *claimed)
{
  for (GTreeNode *node = g_tree_node_first (listing); node; node = g_tree_node_next (node))
    {
      const GgoHubEntry *entry = g_tree_node_value (node);
      const char *blob = ggo_hub_get_blob_name (entry);

      if (g_hash_table_contains (self->partials, blob) &&
          g_tree_lookup (snapshot->files, entry->name) == NULL &&
          g_hash_table_add (claimed, g_strdup (blob)))
        ggo_hub_listing_add (snapshot->files, entry->name, entry->size)->sha1 = g_strdup (blob);
    }
}

static void
count_file (GgoHubModel *model, const char *path, GHashTable *seen)
{
  GStatBuf status;

  if (g_stat (path, &status) == 0 &&
      g_hash_table_add (
          seen, g_strdup_printf ("%jx %jx", (uintmax_t) status.st_dev, (uintmax_t) status.st_ino)))
    {
      model->size += (guint64) status.st_size;
      model->modified = MAX (model->modified, status.st_mtime);
    }
}

static void
measure (GgoHubInventory *self, GgoHubModel *model, GCancellable *cancellable)
{
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < model->files->len && !g_cancellable_is_cancelled (cancellable); i++)
    {
      const GgoHubEntry *entry = model->files->pdata[i];
      g_autofree char *path = ggo_hub_cache_get_path (&self->cache, model->snapshot->commit, entry);
      GPtrArray *partials = ggo_hub_inventory_get_partials (self, entry);

      count_file (model, path, seen);
      for (guint j = 0; partials != NULL && j < partials->len; j++)
        {
          g_autofree char *partial =
              g_build_filename (self->cache.folder, "blobs", partials->pdata[j], NULL);

          count_file (model, partial, seen);
        }
    }
}

GPtrArray *
ggo_hub_inventory_get_partials (GgoHubInventory *self, const GgoHubEntry *entry)
{
  return entry->sha1 != NULL ? g_hash_table_lookup (self->partials, entry->sha1) : NULL;
}

static GgoHubModel *
add_model (GgoHubInventory *self, GgoHubSnapshot *snapshot, GPtrArray *files)
{
  GgoHubModel *model = g_new0 (GgoHubModel, 1);

  model->snapshot = snapshot;
  model->files = g_ptr_array_ref (files);
  g_ptr_array_add (self->models, model);
  return model;
}

static gboolean
holds_weights (const GgoHubEntry *entry)
{
  static const char *const suffixes[] = { ".bin", ".ckpt", ".h5", ".msgpack", ".pt", ".pth", NULL };
  const char *suffix = strrchr (entry->name, '.');

  return entry->size >= MIN_WEIGHTS_SIZE || (suffix != NULL && g_strv_contains (suffixes, suffix));
}

/* The model of all files but those @taken, which are the weights of the others. */
static void
add_rest (GgoHubInventory *self, GgoHubSnapshot *snapshot, GHashTable *taken)
{
  g_autoptr (GPtrArray) files = g_ptr_array_new ();
  const GgoHubEntry *weights = NULL;
  GgoHubKind best = GGO_HUB_KIND_NONE;
  gboolean is_alone = g_hash_table_size (taken) == 0;
  gboolean has_weights = FALSE;
  GgoHubModel *model;

  for (GTreeNode *node = g_tree_node_first (snapshot->files); node; node = g_tree_node_next (node))
    {
      GgoHubEntry *entry = g_tree_node_value (node);
      GgoHubKind kind = ggo_hub_get_kind (entry->name);
      gboolean is_projector = ggo_hub_is_projector (entry->name);

      if (g_hash_table_contains (taken, entry) || (is_projector && !is_alone))
        continue;
      g_ptr_array_add (files, entry);
      has_weights |= kind != GGO_HUB_KIND_NONE || (!is_projector && holds_weights (entry));
      if (kind < best)
        {
          weights = entry;
          best = kind;
        }
    }
  if (files->len == 0 || !(has_weights || is_alone))
    return;

  model = add_model (self, snapshot, files);
  model->weights = weights;
  model->has_weights = has_weights;
}

/* @listing is the hub's if the cache has it, so that a tag means the same to a download. */
static void
add_models (GgoHubInventory *self,
            GgoHubSnapshot *snapshot,
            GgoHubListing *listing,
            GCancellable *cancellable)
{
  g_autoptr (GHashTable) taken = g_hash_table_new (NULL, NULL);

  for (GTreeNode *node = g_tree_node_first (snapshot->files);
       node != NULL && !g_cancellable_is_cancelled (cancellable); node = g_tree_node_next (node))
    if (ggo_hub_kind_is_file (ggo_hub_get_kind (g_tree_node_key (node))))
      {
        g_autoptr (GgoHubChoice) choice =
            ggo_hub_choice_new_for_file (snapshot->files, g_tree_node_value (node));
        GgoHubModel *model = add_model (self, snapshot, choice->needed);

        for (guint i = 0; i < choice->needed->len; i++)
          g_hash_table_add (taken, choice->needed->pdata[i]);
        g_ptr_array_extend (model->files, choice->extras, NULL, NULL);
        model->weights = choice->result;
        model->tag = ggo_hub_make_tag (listing, model->weights->name);
        model->is_file = model->has_weights = TRUE;
      }
  add_rest (self, snapshot, taken);
}

static void
add_snapshot (GgoHubInventory *self,
              const char *commit,
              GHashTable *claimed,
              GCancellable *cancellable)
{
  g_autofree char *path = ggo_hub_cache_get_path (&self->cache, commit, NULL);
  g_autoptr (GgoHubListing) listing =
      ggo_hub_cache_read_listing (&self->cache, commit, cancellable);
  g_autoptr (GgoHubChoice) choice =
      listing != NULL ? ggo_hub_choice_new (listing, &(GgoHubSettings){ 0 }, NULL) : NULL;
  GgoHubSnapshot *snapshot = g_new0 (GgoHubSnapshot, 1);

  snapshot->commit = g_strdup (commit);
  snapshot->is_folder = choice != NULL && choice->result == NULL;
  snapshot->refs = g_ptr_array_new_with_free_func (g_free);
  snapshot->files = ggo_hub_listing_scan (path, cancellable);
  g_hash_table_insert (self->snapshots, snapshot->commit, snapshot);
  if (listing != NULL)
    add_partial_files (self, snapshot, listing, claimed);
  add_models (self, snapshot, listing != NULL ? listing : snapshot->files, cancellable);
}

/* A download that broke off in its first file has left only a listing. */
static void
find_snapshots (GgoHubInventory *self, GCancellable *cancellable)
{
  static const char *const folders[] = { "snapshots", "trees" };
  g_autoptr (GHashTable) claimed = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (folders); i++)
    {
      g_autoptr (GDir) children = open_folder (self, folders[i]);
      const char *name;

      while (children != NULL && !g_cancellable_is_cancelled (cancellable) &&
             (name = g_dir_read_name (children)) != NULL)
        {
          g_autofree char *commit = g_strndup (name, strcspn (name, "."));

          if (ggo_hub_is_hash (commit, GGO_HUB_SHA1_LENGTH) &&
              !g_hash_table_contains (self->snapshots, commit))
            add_snapshot (self, commit, claimed, cancellable);
        }
    }
}

static void
find_refs (GgoHubInventory *self, GCancellable *cancellable)
{
  g_autofree char *path = g_build_filename (self->cache.folder, "refs", NULL);
  g_autoptr (GgoHubListing) refs = ggo_hub_listing_scan (path, cancellable);

  for (GTreeNode *node = g_tree_node_first (refs); node; node = g_tree_node_next (node))
    {
      g_autofree char *commit = ggo_hub_cache_read_commit (&self->cache, g_tree_node_key (node));
      GgoHubSnapshot *snapshot =
          commit != NULL ? g_hash_table_lookup (self->snapshots, commit) : NULL;

      if (snapshot != NULL)
        g_ptr_array_add (snapshot->refs, g_strdup (g_tree_node_key (node)));
    }
}

static gboolean
has_ref (const GgoHubSnapshot *snapshot, const char *name)
{
  return g_ptr_array_find_with_equal_func (snapshot->refs, name, g_str_equal, NULL);
}

/* A fetch writes its ref last, so the only snapshot is taken for the default if it is partial. */
static gboolean
is_default (GgoHubInventory *self, const GgoHubSnapshot *snapshot)
{
  return has_ref (snapshot, GGO_HUB_DEFAULT_REVISION) ||
         (snapshot->refs->len == 0 && g_hash_table_size (self->snapshots) == 1 &&
          g_hash_table_size (self->partials) > 0);
}

static const char *
get_revision (GgoHubInventory *self, const GgoHubSnapshot *snapshot)
{
  if (is_default (self, snapshot))
    return GGO_HUB_DEFAULT_REVISION;
  for (guint i = 0; i < snapshot->refs->len; i++)
    if (strpbrk (snapshot->refs->pdata[i], "/:") == NULL)
      return snapshot->refs->pdata[i];
  return snapshot->commit;
}

static char *
make_name (GgoHubInventory *self, const GgoHubModel *model)
{
  GString *name = g_string_new (self->repository);
  gboolean names_file = model->is_file && model->tag == NULL;

  /* Without an organisation, the file would pass for the repository. */
  if (!is_default (self, model->snapshot) || (names_file && strchr (name->str, '/') == NULL))
    g_string_append_printf (name, "@%s", get_revision (self, model->snapshot));
  if (model->is_file)
    g_string_append (g_string_append_c (name, names_file ? '/' : ':'),
                     names_file ? model->weights->name : model->tag);
  return g_string_free (name, FALSE);
}

GgoHubInventory *
ggo_hub_inventory_new (GFile *root,
                       const char *repository,
                       GCancellable *cancellable,
                       GError **error)
{
  g_autoptr (GgoHubInventory) self = g_new0 (GgoHubInventory, 1);

  ggo_hub_cache_init (&self->cache, root, repository);
  self->repository = g_strdup (repository);
  self->snapshots = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, snapshot_free);
  self->models = g_ptr_array_new_with_free_func (model_free);
  self->partials =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_ptr_array_unref);

  find_partials (self);
  find_snapshots (self, cancellable);
  find_refs (self, cancellable);
  for (guint i = 0; i < self->models->len; i++)
    {
      GgoHubModel *model = self->models->pdata[i];

      model->name = make_name (self, model);
      measure (self, model, cancellable);
    }
  return g_cancellable_set_error_if_cancelled (cancellable, error) ? NULL : g_steal_pointer (&self);
}

void
ggo_hub_inventory_free (GgoHubInventory *self)
{
  g_ptr_array_unref (self->models);
  g_hash_table_unref (self->snapshots);
  g_hash_table_unref (self->partials);
  g_free (self->repository);
  ggo_hub_cache_clear (&self->cache);
  g_free (self);
}

static gboolean
is_at (GgoHubInventory *self, const GgoHubSnapshot *snapshot, const char *revision)
{
  return has_ref (snapshot, revision) || g_str_equal (revision, get_revision (self, snapshot)) ||
         (strlen (revision) >= MIN_SHORT_COMMIT_LENGTH &&
          g_str_has_prefix (snapshot->commit, revision));
}

/* The lower, the better; negative if @name cannot mean @model. It must not come to mean another
 * model once its own is removed. */
static int
fit_name (GgoHubInventory *self, const GgoHubModel *model, const GgoHubSettings *name)
{
  gboolean is_exact = !model->is_file;

  if (!is_at (self, model->snapshot,
              name->revision != NULL ? name->revision : GGO_HUB_DEFAULT_REVISION))
    return -1;
  if (name->file_name == NULL && name->tag == NULL && model->is_file && model->snapshot->is_folder)
    return -1;
  if (name->file_name != NULL &&
      (model->weights == NULL || !g_str_equal (name->file_name, model->weights->name)))
    return -1;
  if (name->tag != NULL)
    {
      g_autoptr (GPtrArray) found = ggo_hub_find_tagged (model->snapshot->files, name->tag);

      is_exact = model->tag != NULL && g_ascii_strcasecmp (name->tag, model->tag) == 0;
      if (!is_exact && (model->tag != NULL || !g_ptr_array_find (found, model->weights, NULL)))
        return -1;
    }
  return !is_exact;
}

GgoHubModel *
ggo_hub_inventory_find (GgoHubInventory *self, const GgoHubSettings *name, GError **error)
{
  g_autoptr (GString) choices = g_string_new (NULL);
  GgoHubModel *best = NULL;
  gboolean is_ambiguous = FALSE;
  int best_fit = G_MAXINT;

  for (guint i = 0; i < self->models->len; i++)
    {
      GgoHubModel *model = self->models->pdata[i];
      int fit = fit_name (self, model, name);

      g_string_append_printf (choices, "\n  %s", model->name);
      if (fit >= 0 && fit <= best_fit)
        {
          is_ambiguous = fit == best_fit;
          best = model;
          best_fit = fit;
        }
    }

  if (is_ambiguous)
    g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                 _ ("The cache has several models of “%s”, so name one:%s"), self->repository,
                 choices->str);
  else if (best != NULL)
    return best;
  else if (self->models->len > 0)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _ ("Of “%s”, the cache has only:%s"),
                 self->repository, choices->str);
  else
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _ ("“%s” is not in “%s”"),
                 self->repository, self->cache.root);
  return NULL;
}
