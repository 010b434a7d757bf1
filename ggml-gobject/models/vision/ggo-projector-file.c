/* A folder may hold the projectors of several models, and one for another model of the same family
 * and width would load, and show nonsense. So names count too. */
#include "ggml-gobject/models/vision/ggo-projector-file-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/formats/io/ggo-model-file-private.h"
#include "ggml-gobject/formats/weights/ggo-weight-file-private.h"

#define ATTRIBUTES G_FILE_ATTRIBUTE_STANDARD_NAME "," G_FILE_ATTRIBUTE_STANDARD_SIZE

/* Words of a file's name that say nothing about its model. */
#define COMMON_WORD "^(mmproj|model|gguf|ggml|vision|b?fp?(16|32)|i?q\\d|[01klms]|)$"

/* So many are opened at most. */
#define MAX_CANDIDATES 16

typedef struct
{
  GFile *file;
  goffset size;
  gboolean is_own; /* its name is the model's with “mmproj-” before it, as conversions have it */
  int n_shared;    /* words of its name that the model's has too */
  int n_foreign;   /* and the others */
} Candidate;

char *
ggo_projector_file_name (const char *model)
{
  return g_strconcat ("mmproj-", model, g_str_has_suffix (model, ".gguf") ? "" : ".gguf", NULL);
}

static void
clear_candidate (gpointer data)
{
  g_object_unref (((Candidate *) data)->file);
}

static char **
split_name (const char *name)
{
  g_autofree char *lower = g_ascii_strdown (name, -1);

  return g_strsplit_set (lower, "-_. ", -1);
}

static void
count_words (Candidate *candidate, const char *name, char **model_words)
{
  g_auto (GStrv) words = split_name (name);

  for (char **word = words; *word != NULL; word++)
    if (g_regex_match_simple (COMMON_WORD, *word, G_REGEX_RAW, 0))
      continue;
    else if (g_strv_contains ((const char *const *) model_words, *word))
      candidate->n_shared++;
    else
      candidate->n_foreign++;
}

static void
add_candidates (GArray *candidates, GFile *folder, const char *model, GCancellable *cancellable)
{
  g_auto (GStrv) model_words = split_name (model);
  g_autofree char *own = ggo_projector_file_name (model);
  g_autoptr (GFileEnumerator) children =
      g_file_enumerate_children (folder, ATTRIBUTES, G_FILE_QUERY_INFO_NONE, cancellable, NULL);
  GFileInfo *info;

  while (children != NULL && g_file_enumerator_iterate (children, &info, NULL, cancellable, NULL) &&
         info != NULL)
    {
      g_autofree char *name = g_ascii_strdown (g_file_info_get_name (info), -1);
      Candidate candidate = { 0 };

      if (name[0] == '.' || !g_pattern_match_simple ("*mmproj*.gguf", name))
        continue;

      candidate.file = g_file_enumerator_get_child (children, info);
      candidate.size = g_file_info_get_size (info);
      candidate.is_own = g_str_equal (g_file_info_get_name (info), own);
      count_words (&candidate, name, model_words);
      g_array_append_val (candidates, candidate);
    }
}

/* Of several types, the smallest is the fastest. */
static int
compare_candidates (gconstpointer first, gconstpointer second)
{
  const Candidate *a = first, *b = second;

  if (a->is_own != b->is_own)
    return b->is_own - a->is_own;
  if (a->n_foreign != b->n_foreign)
    return a->n_foreign - b->n_foreign;
  if (a->n_shared != b->n_shared)
    return b->n_shared - a->n_shared;
  if (a->size != b->size)
    return a->size < b->size ? -1 : 1;
  return g_strcmp0 (g_file_peek_path (a->file), g_file_peek_path (b->file));
}

/* Large models have a folder for each type, below that of their repository in the hub's cache. */
static GFile *
find_repository (GFile *folder)
{
  g_autoptr (GFile) parent = g_file_get_parent (folder);
  g_autoptr (GFile) snapshots = parent != NULL ? g_file_get_parent (parent) : NULL;
  g_autofree char *name = snapshots != NULL ? g_file_get_basename (snapshots) : NULL;

  return g_strcmp0 (name, "snapshots") == 0 ? g_steal_pointer (&parent) : NULL;
}

static GArray *
list_candidates (GFile *location, GCancellable *cancellable)
{
  GArray *candidates = g_array_new (FALSE, FALSE, sizeof (Candidate));
  g_autoptr (GFile) model = ggo_model_file_find_weights (location, cancellable, NULL);
  g_autoptr (GFile) folder = model != NULL ? g_file_get_parent (model) : NULL;
  g_autoptr (GFile) repository = NULL;
  g_autofree char *name = NULL;

  g_array_set_clear_func (candidates, clear_candidate);
  if (folder == NULL)
    return candidates;

  name = g_file_get_basename (model);
  add_candidates (candidates, folder, name, cancellable);
  if (candidates->len == 0 && (repository = find_repository (folder)) != NULL)
    add_candidates (candidates, repository, name, cancellable);
  g_array_sort (candidates, compare_candidates);
  return candidates;
}

static gboolean
share_a_name (GgoWeightFile *first, GgoWeightFile *second)
{
  g_autoptr (GVariant) a = ggo_weight_file_get_metadata (first, "general.name", NULL);
  g_autoptr (GVariant) b = ggo_weight_file_get_metadata (second, "general.name", NULL);

  return a != NULL && b != NULL && g_variant_equal (a, b);
}

static GgoTower *
read_tower (GgoNetwork *network, GFile *file, gboolean is_foreign, GError **error)
{
  GgoCheckpoint *text = network->checkpoint;
  g_autoptr (GgoWeightFile) projector =
      ggo_weight_file_load_full (file, text->settings->file_flags, text->cancellable, error);
  g_autoptr (GgoTower) tower = NULL;

  if (projector == NULL)
    return NULL;

  tower = ggo_tower_read (network, projector, error);
  if (tower != NULL && (!is_foreign || share_a_name (text->file, projector)))
    return g_steal_pointer (&tower);

  if (tower != NULL)
    g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                         _ ("By its name, this projector is for another model. To use it all the "
                            "same, give it as “projector-file”, or with --mmproj in the command"));
  ggo_model_file_prefix_error (error, file);
  return NULL;
}

GgoTower *
ggo_projector_file_read (GgoNetwork *network, GError **error)
{
  const GgoLoadSettings *settings = network->checkpoint->settings;
  g_autoptr (GArray) candidates = NULL;
  g_autoptr (GError) first_error = NULL;

  if (settings->projector_file != NULL)
    return read_tower (network, settings->projector_file, FALSE, error);

  candidates = list_candidates (settings->file, network->checkpoint->cancellable);
  for (guint i = 0; i < MIN (candidates->len, MAX_CANDIDATES); i++)
    {
      const Candidate *candidate = &g_array_index (candidates, Candidate, i);
      GgoTower *tower = read_tower (network, candidate->file, candidate->n_foreign > 0,
                                    i == 0 ? &first_error : NULL);

      if (tower != NULL)
        return tower;
    }

  if (first_error != NULL)
    g_propagate_error (error, g_steal_pointer (&first_error));
  else
    g_set_error_literal (
        error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
        _ ("This model cannot see pictures without its “mmproj” file. Put that beside "
           "it, or give it as “projector-file”, or with --mmproj in the command"));
  return NULL;
}
