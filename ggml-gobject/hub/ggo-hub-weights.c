#include "ggml-gobject/hub/ggo-hub-weights-private.h"

#define SPLIT_PATTERN "-????\?-of-?????.gguf"
#define WHISPER_CPP_PREFIX "ggml-"

/* In order of preference, which is that of the loader. */
static const char *const projector_types[] = { "q8_0", "f16", "bf16", "f32", NULL };

static const char *
get_base (const char *name)
{
  const char *slash = strrchr (name, '/');

  return slash != NULL ? slash + 1 : name;
}

gsize
ggo_hub_measure_split_suffix (const char *name)
{
  const gsize length = strlen ("-00001-of-00002.gguf");
  g_autofree char *end = g_ascii_strdown (name + strlen (name) - MIN (strlen (name), length), -1);

  return g_str_is_ascii (end) && strchr (end, '/') == NULL &&
                 g_pattern_match_simple (SPLIT_PATTERN, end)
             ? length
             : 0;
}

gboolean
ggo_hub_is_projector (const char *name)
{
  g_autofree char *base = g_ascii_strdown (get_base (name), -1);

  return base[0] != '.' && g_str_has_suffix (base, ".gguf") && strstr (base, "mmproj") != NULL;
}

GgoHubKind
ggo_hub_get_kind (const char *name)
{
  g_autofree char *base = g_ascii_strdown (get_base (name), -1);
  gboolean is_on_top = strchr (name, '/') == NULL;

  if (base[0] == '.')
    return GGO_HUB_KIND_NONE;
  if (g_str_equal (name, "model.safetensors"))
    return GGO_HUB_KIND_STANDARD_FILE;
  if (g_str_equal (name, "model.safetensors.index.json"))
    return GGO_HUB_KIND_STANDARD_INDEX;
  if (g_str_has_suffix (base, ".safetensors.index.json"))
    return is_on_top ? GGO_HUB_KIND_INDEX : GGO_HUB_KIND_SAFETENSORS_IN_FOLDER;
  if (g_str_has_suffix (base, ".safetensors"))
    return is_on_top ? GGO_HUB_KIND_SAFETENSORS : GGO_HUB_KIND_SAFETENSORS_IN_FOLDER;
  if (g_str_has_suffix (base, ".gguf"))
    return ggo_hub_is_projector (name) ||
                   (ggo_hub_measure_split_suffix (name) > 0 && strstr (base, "-00001-of-") == NULL)
               ? GGO_HUB_KIND_NONE
               : GGO_HUB_KIND_GGUF;
  if (g_str_has_prefix (base, WHISPER_CPP_PREFIX) && g_str_has_suffix (base, ".bin"))
    return GGO_HUB_KIND_WHISPER_CPP;
  if (g_str_equal (name, "model.onnx"))
    return GGO_HUB_KIND_STANDARD_ONNX;
  if (g_str_equal (name, "onnx/model.onnx"))
    return GGO_HUB_KIND_STANDARD_ONNX_IN_FOLDER;
  return g_str_has_suffix (base, ".onnx") ? GGO_HUB_KIND_ONNX : GGO_HUB_KIND_NONE;
}

/* The base name of a file of weights, without its extension and the number of its part. */
static char *
get_stem (const char *name)
{
  const char *base = get_base (name);
  gsize suffix = ggo_hub_measure_split_suffix (name);

  return g_strndup (base, strlen (base) - (suffix > 0 ? suffix : strlen (strrchr (base, '.'))));
}

static GStrv
split_words (const char *name)
{
  g_autofree char *stem = get_stem (name);
  g_autofree char *lower = g_ascii_strdown (stem, -1);

  return g_strsplit_set (lower, "-.", -1);
}

/* The higher, the better. A repository may have a projector for each size of a model. */
static int
rate_projector (const char *name, GStrv model_words)
{
  const int n_types = G_N_ELEMENTS (projector_types);
  g_auto (GStrv) words = split_words (name);
  int rating = 0;

  for (char **word = model_words; *word != NULL; word++)
    if (!g_strv_contains (projector_types, *word) &&
        g_strv_contains ((const char *const *) words, *word))
      rating += n_types;
  for (int i = 0; projector_types[i] != NULL; i++)
    if (g_strv_contains ((const char *const *) words, projector_types[i]))
      return rating + n_types - 1 - i;
  return rating;
}

/* @folder is empty, or has its final slash. */
static const GgoHubEntry *
find_projector_in (GgoHubListing *listing, const char *folder, GStrv model_words)
{
  const GgoHubEntry *best = NULL;
  int best_rating = -1;

  for (GTreeNode *node = g_tree_node_first (listing); node; node = g_tree_node_next (node))
    {
      const GgoHubEntry *entry = g_tree_node_value (node);
      int rating;

      if (!g_str_has_prefix (entry->name, folder) ||
          get_base (entry->name) != entry->name + strlen (folder) ||
          !ggo_hub_is_projector (entry->name))
        continue;
      rating = rate_projector (entry->name, model_words);
      if (rating > best_rating)
        {
          best = entry;
          best_rating = rating;
        }
    }
  return best;
}

const GgoHubEntry *
ggo_hub_find_projector (GgoHubListing *listing, const char *name)
{
  g_autofree char *folder = g_strndup (name, (gsize) (get_base (name) - name));
  g_auto (GStrv) words = split_words (name);
  const GgoHubEntry *found = find_projector_in (listing, folder, words);

  if (found != NULL || folder[0] == '\0')
    return found;

  /* Large quantizations each have a folder, beside the projector that they share. */
  folder[strlen (folder) - 1] = '\0';
  folder[get_base (folder) - folder] = '\0';
  return find_projector_in (listing, folder, words);
}

/* Some repositories have a file both whole and in parts. */
static gboolean
has_whole_twin (GgoHubListing *listing, const char *name)
{
  gsize suffix = ggo_hub_measure_split_suffix (name);
  g_autofree char *twin = g_strdup_printf ("%.*s.gguf", (int) (strlen (name) - suffix), name);

  return suffix > 0 && g_tree_lookup (listing, twin) != NULL;
}

/* The lower, the better. */
typedef enum
{
  FIT_AT_END,
  FIT_WITHIN,
  FIT_DRAFT, /* llama.cpp's heads for speculation are named after their models */
  FIT_ONNX,
  FIT_NONE,
} Fit;

static Fit
fit_tag (const char *name, const char *tag)
{
  GgoHubKind kind = ggo_hub_get_kind (name);
  g_autofree char *stem = ggo_hub_kind_is_file (kind) ? get_stem (name) : g_strdup ("");
  gsize length = strlen (tag);
  Fit fit = FIT_NONE;

  /* “F16” is not in “BF16”, nor “Q4_K” in “Q4_K_M”. */
  for (const char *start = stem; *start != '\0'; start++)
    if ((start == stem || strchr ("-._", start[-1]) != NULL) &&
        g_ascii_strncasecmp (start, tag, length) == 0 && strchr ("-.", start[length]) != NULL)
      fit = start[length] == '\0' ? FIT_AT_END : FIT_WITHIN;

  /* whisper.cpp's “base” is another model than “base.en”. */
  if (fit == FIT_NONE || (fit == FIT_WITHIN && kind == GGO_HUB_KIND_WHISPER_CPP))
    return FIT_NONE;
  if (ggo_hub_kind_is_onnx (kind))
    return FIT_ONNX;
  return g_regex_match_simple ("^(mtp|eagle3|dflash|dspark)-", stem, G_REGEX_CASELESS, 0)
             ? FIT_DRAFT
             : fit;
}

GPtrArray *
ggo_hub_find_tagged (GgoHubListing *listing, const char *tag)
{
  GPtrArray *found = g_ptr_array_new ();
  Fit best = FIT_NONE;

  for (GTreeNode *node = g_tree_node_first (listing); node; node = g_tree_node_next (node))
    {
      Fit fit = fit_tag (g_tree_node_key (node), tag);

      if (fit == FIT_NONE || fit > best || has_whole_twin (listing, g_tree_node_key (node)))
        continue;
      if (fit < best)
        g_ptr_array_set_size (found, 0);
      g_ptr_array_add (found, g_tree_node_value (node));
      best = fit;
    }
  return found;
}

char *
ggo_hub_make_tag (GgoHubListing *listing, const char *name)
{
  g_autofree char *stem = get_stem (name);
  g_autoptr (GRegex) quantization =
      g_regex_new ("(?<![^-._])(UD-)?([IT]?Q\\d\\w*|B?F16|F32|FP16|MXFP4\\w*)(?![^-.])",
                   G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  g_autoptr (GPtrArray) found = NULL;
  g_autofree char *tag = NULL;

  if (ggo_hub_get_kind (name) == GGO_HUB_KIND_WHISPER_CPP)
    tag = g_strdup (stem + strlen (WHISPER_CPP_PREFIX));
  else if (ggo_hub_get_kind (name) == GGO_HUB_KIND_GGUF &&
           g_regex_match (quantization, stem, 0, &match))
    tag = g_match_info_fetch (match, 0);

  found = tag != NULL ? ggo_hub_find_tagged (listing, tag) : NULL;
  return found != NULL && found->len == 1 && found->pdata[0] == g_tree_lookup (listing, name)
             ? g_steal_pointer (&tag)
             : NULL;
}
