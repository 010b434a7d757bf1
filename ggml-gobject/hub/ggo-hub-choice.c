#include "ggml-gobject/hub/ggo-hub-choice-private.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/hub/ggo-hub-weights-private.h"

#define MAX_NAMES_SHOWN 40

/* What the loaders read beside the weights. */
static const char *const companions[] = {
  "*_Dense/config.json",
  "*_Dense/model.safetensors",
  "*_LayerNorm/config.json",
  "*_LayerNorm/model.safetensors",
  "*_LogitScore/config.json",
  "*_Pooling/config.json",
  "adapter_config.json",
  "additional_chat_templates/*.jinja",
  "chat_template.jinja",
  "chat_template.json",
  "config.json",
  "config_sentence_transformers.json",
  "generation_config.json",
  "modules.json",
  "sentence_*_config.json",
  "special_tokens_map.json",
  "tokenizer.json",
  "tokenizer_config.json",
};

/* The other forms of a tokenizer, which they read only where there is no tokenizer.json. */
static const char *const vocabularies[] = {
  "added_tokens.json",   "merges.txt",   "sentencepiece.bpe.model",
  "sentencepiece.model", "spiece.model", "spm.model",
  "tokenizer.model",     "vocab.json",   "vocab.txt",
};

/* They read this too, but sentence-transformers only ever saves its defaults for one vector a text. */
#define NORMALIZE_CONFIG "*_Normalize/config.json"

/* A model that also reads text loads without these, and earlier versions did not fetch them. */
static const char *const processors[] = { "preprocessor_config.json", "processor_config.json" };

/* For a repository of several quantizations, in order of preference. */
static const char *const default_tags[] = { "Q4_K_M", "Q8_0" };

static void
choose (GgoHubChoice *self, GPtrArray *list, const GgoHubEntry *entry)
{
  if (g_hash_table_add (self->chosen, entry->name))
    g_ptr_array_add (list, (gpointer) entry);
}

static gboolean
need (GgoHubChoice *self, const char *name, GError **error)
{
  const GgoHubEntry *entry = g_tree_lookup (self->listing, name);

  if (entry != NULL)
    choose (self, self->needed, entry);
  else
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _ ("The part “%.200s” is missing"), name);
  return entry != NULL;
}

/* Chooses the names that are @prefix, taken literally, and a match. Returns how many there are. */
static guint
choose_matches (GgoHubChoice *self, GPtrArray *list, const char *prefix, const char *pattern)
{
  g_autoptr (GPatternSpec) spec = g_pattern_spec_new (pattern);
  guint count = 0;

  for (GTreeNode *node = g_tree_node_first (self->listing); node; node = g_tree_node_next (node))
    {
      const GgoHubEntry *entry = g_tree_node_value (node);

      if (g_str_has_prefix (entry->name, prefix) &&
          g_pattern_spec_match_string (spec, entry->name + strlen (prefix)))
        {
          choose (self, list, entry);
          count++;
        }
    }
  return count;
}

static void
choose_companions (GgoHubChoice *self, GPtrArray *list, const char *folder)
{
  g_autofree char *whole = g_strconcat (folder, "tokenizer.json", NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (companions); i++)
    choose_matches (self, list, folder, companions[i]);
  for (gsize i = 0; i < G_N_ELEMENTS (vocabularies) && g_tree_lookup (self->listing, whole) == NULL;
       i++)
    choose_matches (self, list, folder, vocabularies[i]);
  choose_matches (self, self->extras, folder, NORMALIZE_CONFIG);
  for (gsize i = 0; i < G_N_ELEMENTS (processors); i++)
    choose_matches (self, self->extras, folder, processors[i]);
}

/* Empty, or with its final slash. */
static char *
get_folder (const char *name)
{
  const char *slash = strrchr (name, '/');

  return g_strndup (name, slash != NULL ? (gsize) (slash + 1 - name) : 0);
}

/* Takes the parts that there are, even if it fails. */
static gboolean
need_splits (GgoHubChoice *self, const char *name, GError **error)
{
  gsize stem = strlen (name) - ggo_hub_measure_split_suffix (name);
  const char *rest = name + stem + strlen ("-00001");
  guint count = (guint) g_ascii_strtoull (rest + strlen ("-of-"), NULL, 10);
  gboolean is_whole = TRUE;

  for (guint i = 1; i <= count; i++)
    {
      g_autofree char *part = g_strdup_printf ("%.*s-%05u%s", (int) stem, name, i, rest);

      is_whole &= need (self, part, is_whole ? error : NULL);
    }
  return is_whole;
}

static gboolean
choose_model (GgoHubChoice *self, const GgoHubEntry *weights, GError **error)
{
  const char *name = weights->name;
  GgoHubKind kind = ggo_hub_get_kind (name);
  g_autofree char *folder = get_folder (name);
  const GgoHubEntry *projector;

  if (kind != GGO_HUB_KIND_NONE && !ggo_hub_kind_is_file (kind))
    {
      choose_companions (self, self->needed, folder);
      self->index = g_str_has_suffix (name, ".json") ? weights : NULL;
      self->folder = g_strdup (folder);
      self->n_before_weights = self->needed->len;
    }
  choose (self, self->needed, weights);

  if (kind == GGO_HUB_KIND_GGUF && (projector = ggo_hub_find_projector (self->listing, name)))
    choose (self, self->extras, projector);
  if (ggo_hub_kind_is_onnx (kind))
    {
      choose_matches (self, self->needed, name, "?data*");
      choose_companions (self, self->extras, folder);
      choose_companions (self, self->extras, "");
    }
  return ggo_hub_measure_split_suffix (name) == 0 || need_splits (self, name, error);
}

/* Takes @failure, and appends the names of the models, one a line. */
static void
fail_with_choices (GgoHubListing *listing, GError *failure, GError **error)
{
  g_autoptr (GString) names = g_string_new (NULL);
  guint count = 0;

  for (GTreeNode *node = g_tree_node_first (listing); node; node = g_tree_node_next (node))
    if (ggo_hub_get_kind (g_tree_node_key (node)) != GGO_HUB_KIND_NONE &&
        ++count <= MAX_NAMES_SHOWN)
      g_string_append_printf (names, "\n  %s", (const char *) g_tree_node_key (node));
  if (count > MAX_NAMES_SHOWN)
    {
      guint n_more = count - MAX_NAMES_SHOWN;

      g_string_append (names, "\n  ");
      g_string_append_printf (names, n_ ("and %u more file", "and %u more files", n_more), n_more);
    }

  if (count == 0)
    g_set_error_literal (error, failure->domain, failure->code, failure->message);
  else
    /* Translators: a sentence, and the names of files, each on a line of its own. */
    g_set_error (error, failure->domain, failure->code, _ ("%s. The choices are:%s"),
                 failure->message, names->str);
  g_error_free (failure);
}

static gboolean
choose_named (GgoHubChoice *self, const char *name, GError **error)
{
  self->result = g_tree_lookup (self->listing, name);
  if (self->result != NULL)
    return choose_model (self, self->result, error);

  fail_with_choices (
      self->listing,
      g_error_new (G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _ ("There is no file “%s”"), name), error);
  return FALSE;
}

static gboolean
choose_tagged (GgoHubChoice *self, const char *tag, GError **error)
{
  g_autoptr (GPtrArray) found = ggo_hub_find_tagged (self->listing, tag);

  if (found->len == 1)
    {
      self->result = found->pdata[0];
      return choose_model (self, self->result, error);
    }

  fail_with_choices (
      self->listing,
      found->len == 0
          ? g_error_new (G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _ ("There is no quantization “%.200s”"),
                         tag)
          : g_error_new (GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                         _ ("There are several models in “%.200s”, so name one file"), tag),
      error);
  return FALSE;
}

static gboolean
choose_best (GgoHubChoice *self, GError **error)
{
  const GgoHubEntry *best = NULL;
  GgoHubKind best_kind = GGO_HUB_KIND_NONE;
  gboolean ambiguous = FALSE;

  for (GTreeNode *node = g_tree_node_first (self->listing); node; node = g_tree_node_next (node))
    {
      GgoHubKind kind = ggo_hub_get_kind (g_tree_node_key (node));

      if (kind <= best_kind)
        {
          ambiguous = kind == best_kind;
          best = g_tree_node_value (node);
          best_kind = kind;
        }
    }

  for (gsize i = 0; ambiguous && best_kind == GGO_HUB_KIND_GGUF && i < G_N_ELEMENTS (default_tags);
       i++)
    {
      g_autoptr (GPtrArray) found = ggo_hub_find_tagged (self->listing, default_tags[i]);

      if (found->len > 0)
        return choose_tagged (self, default_tags[i], error);
    }

  if (best_kind == GGO_HUB_KIND_NONE)
    g_set_error (error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
                 _ ("There are no weights in safetensors, GGUF or ONNX format"));
  else if (ambiguous)
    fail_with_choices (self->listing,
                       g_error_new (GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                                    _ ("There are several models, so name one file")),
                       error);
  else
    {
      self->result = best_kind > GGO_HUB_KIND_SAFETENSORS ? best : NULL;
      return choose_model (self, best, error);
    }
  return FALSE;
}

static gboolean
choose_patterns (GgoHubChoice *self, GStrv patterns, GError **error)
{
  guint count = 0;

  for (; *patterns != NULL; patterns++)
    {
      g_autofree char *pattern =
          g_strconcat (*patterns, g_str_has_suffix (*patterns, "/") ? "*" : "", NULL);

      if (g_utf8_validate (pattern, -1, NULL))
        count += choose_matches (self, self->needed, "", pattern);
    }
  if (count == 0)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _ ("No file matches the patterns"));
  return count > 0;
}

static GgoHubChoice *
choice_new (GgoHubListing *listing)
{
  GgoHubChoice *self = g_new0 (GgoHubChoice, 1);

  self->listing = g_tree_ref (listing);
  self->needed = g_ptr_array_new ();
  self->extras = g_ptr_array_new ();
  self->chosen = g_hash_table_new (NULL, NULL);
  return self;
}

GgoHubChoice *
ggo_hub_choice_new_for_file (GgoHubListing *listing, const GgoHubEntry *weights)
{
  GgoHubChoice *self = choice_new (listing);

  self->result = weights;
  choose_model (self, weights, NULL);
  return self;
}

GgoHubChoice *
ggo_hub_choice_new (GgoHubListing *listing, const GgoHubSettings *settings, GError **error)
{
  g_autoptr (GgoHubChoice) self = choice_new (listing);

  if (settings->patterns != NULL && !choose_patterns (self, settings->patterns, error))
    return NULL;
  if (settings->file_name != NULL && !choose_named (self, settings->file_name, error))
    return NULL;
  if (settings->tag != NULL && !choose_tagged (self, settings->tag, error))
    return NULL;
  if (settings->patterns == NULL && self->result == NULL && !choose_best (self, error))
    return NULL;
  return g_steal_pointer (&self);
}

gboolean
ggo_hub_choice_add_shards (GgoHubChoice *self,
                           const char *path,
                           GCancellable *cancellable,
                           GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GgoJsonDocument) index = ggo_json_load (file, cancellable, error);
  const GgoJson *shards = ggo_json_get (ggo_json_document_get_root (index), "weight_map");
  g_autofree char *folder = get_folder (self->index->name);

  for (gsize i = 0; i < ggo_json_length (shards); i++)
    {
      g_autofree char *name =
          g_strconcat (folder, ggo_json_to_string (ggo_json_at (shards, i), ""), NULL);

      if (g_cancellable_set_error_if_cancelled (cancellable, error) || !need (self, name, error))
        return FALSE;
    }
  return index != NULL;
}

void
ggo_hub_choice_free (GgoHubChoice *self)
{
  g_ptr_array_unref (self->needed);
  g_ptr_array_unref (self->extras);
  g_hash_table_unref (self->chosen);
  g_tree_unref (self->listing);
  g_free (self->folder);
  g_free (self);
}
