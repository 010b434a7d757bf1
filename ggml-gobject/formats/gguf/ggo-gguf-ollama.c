/* Ollama converts models itself. Its files spell some keys and tensors in their own way, and leave
 * out what its engine assumes. The facts are from its converters, and from the fixes with which it
 * hands those files to llama.cpp. */
#include "ggml-gobject/formats/gguf/ggo-gguf-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

#include <string.h>

#define ARCHITECTURE "general.architecture"
#define PRE_TOKENIZER "tokenizer.ggml.pre"
#define MAX_LAYERS 1024
#define TOKENS_OF_LLAMA3 128256

typedef struct
{
  GgoWeightTable *table;
  const char *architecture;
  GError *error; /* the first */
} File;

/* In these functions, a key that starts with a dot follows the architecture's name. */
static char *
spell (const File *file, const char *key)
{
  return g_strconcat (key[0] == '.' ? file->architecture : "", key, NULL);
}

static GVariant *
get (const File *file, const char *key)
{
  g_autofree char *whole = spell (file, key);
  const GgoMetadata *metadata = ggo_weight_table_find_metadata (file->table, whole);

  return metadata != NULL ? metadata->value : NULL;
}

static gint64
get_integer (const File *file, const char *key)
{
  GVariant *value = get (file, key);

  return value != NULL ? ggo_gguf_variant_to_integer (value) : -1;
}

static gboolean
is_text (const File *file, const char *key, const char *text)
{
  GVariant *value = get (file, key);

  return value != NULL && g_variant_is_of_type (value, G_VARIANT_TYPE_STRING) &&
         g_str_equal (g_variant_get_string (value, NULL), text);
}

static void
drop (File *file, const char *key)
{
  g_autofree char *whole = spell (file, key);

  ggo_weight_table_remove_metadata (file->table, whole);
}

static void
set (File *file, const char *key, GgoMetadataType type, GVariant *floating)
{
  g_autoptr (GVariant) value = g_variant_ref_sink (floating);
  g_autofree char *whole = spell (file, key);
  GgoMetadata *metadata;

  if (file->error != NULL)
    return;

  drop (file, key);
  metadata = ggo_weight_table_add_metadata (file->table, whole, strlen (whole), &file->error);
  if (metadata != NULL)
    {
      metadata->type = type;
      metadata->value = g_steal_pointer (&value);
    }
}

static void
set_text (File *file, const char *key, const char *text)
{
  set (file, key, GGO_METADATA_TYPE_STRING, g_variant_new_string (text));
}

static void
set_integer (File *file, const char *key, gint64 number)
{
  set (file, key, GGO_METADATA_TYPE_U32,
       g_variant_new_uint32 ((guint32) CLAMP (number, 0, G_MAXUINT32)));
}

static void
rename_key (File *file, const char *from, const char *to)
{
  g_autofree char *old_key = spell (file, from), *new_key = spell (file, to);

  ggo_weight_table_rename_metadata (file->table, old_key, new_key);
}

static void
rename_tensors (File *file, const char *old_end, const char *new_end)
{
  for (guint i = 0; i < file->table->weights->len; i++)
    {
      GgoWeight *weight = file->table->weights->pdata[i];
      g_autofree char *name = NULL;

      if (!g_str_has_prefix (weight->name, "blk.") || !g_str_has_suffix (weight->name, old_end))
        continue;

      name = g_strdup_printf ("%.*s%s", (int) (strlen (weight->name) - strlen (old_end)),
                              weight->name, new_end);
      ggo_weight_table_rename_weight (file->table, weight->name, name);
    }
}

static void
rename_architecture (File *file, const char *name)
{
  g_autofree char *start = spell (file, ".");

  for (guint i = 0; i < file->table->metadata->len; i++)
    {
      const char *key = ((GgoMetadata *) file->table->metadata->pdata[i])->key;
      g_autofree char *new_key = g_str_has_prefix (key, start)
                                     ? g_strconcat (name, ".", key + strlen (start), NULL)
                                     : NULL;

      if (new_key != NULL)
        ggo_weight_table_rename_metadata (file->table, key, new_key);
    }
  file->architecture = name;
  set_text (file, ARCHITECTURE, name);
}

/* Sets @key to the number of rows of each matrix in a tensor, if there is one of that name. */
static void
count_rows (File *file, const char *key, const char *name)
{
  const GgoWeight *weight = ggo_weight_table_find_weight (file->table, name);

  if (weight != NULL && weight->rank >= 2)
    set_integer (file, key, weight->shape[weight->rank - 2]);
}

static void
refuse (File *file, const char *what)
{
  if (file->error == NULL)
    g_set_error (
        &file->error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
        _ ("This file is in a layout of Ollama's that is not supported (%s). Pull the model "
           "again, or use a GGUF file that was made for llama.cpp"),
        what);
}

static gboolean
has_vision (const File *file)
{
  for (guint i = 0; i < file->table->weights->len; i++)
    if (g_str_has_prefix (((GgoWeight *) file->table->weights->pdata[i])->name, "v."))
      return TRUE;
  return get (file, ".vision.block_count") != NULL || get (file, ".mm.tokens_per_image") != NULL;
}

static void
fix_gemma3 (File *file)
{
  gint64 n_layers = get_integer (file, ".block_count");
  gboolean is_early = get (file, ".rope.global.freq_base") != NULL;
  gboolean is_marked = is_early || get (file, ".rope.local.freq_base") != NULL ||
                       get (file, ".attention.layer_norm_rms_epsilon") == NULL;
  /* All sizes but the smallest see, have a long context, and scale RoPE to reach it. */
  gboolean is_large = has_vision (file) || n_layers == 34 || n_layers == 48 || n_layers == 62 ||
                      (is_marked && get_integer (file, ".context_length") >= 131072);

  /* Other converters state the scaling, or this base. */
  if (is_large && get (file, ".rope.freq_base_swa") == NULL &&
      get (file, ".rope.scaling.type") == NULL && get (file, ".rope.scaling.factor") == NULL &&
      get (file, ".rope.scale_linear") == NULL)
    {
      set_text (file, ".rope.scaling.type", "linear");
      set (file, ".rope.scaling.factor", GGO_METADATA_TYPE_F32, g_variant_new_double (8));
    }

  /* That converter wrote Gemma 2's cap, which no Gemma 3 has. */
  if (is_early)
    drop (file, ".final_logit_softcapping");
  if (get (file, ".attention.layer_norm_rms_epsilon") == NULL)
    set (file, ".attention.layer_norm_rms_epsilon", GGO_METADATA_TYPE_F32,
         g_variant_new_double (1e-6));
  rename_key (file, ".rope.global.freq_base", ".rope.freq_base");
  rename_key (file, ".rope.local.freq_base", ".rope.freq_base_swa");
  if (get (file, ".rope.scaling.beta_fast") != NULL)
    refuse (file, "“gemma3.rope.scaling.beta_fast”");
}

static void
fix_gemma4 (File *file)
{
  if (is_text (file, "tokenizer.ggml.model", "llama") &&
      get (file, "tokenizer.ggml.merges") != NULL)
    set_text (file, "tokenizer.ggml.model", "gemma4");
  rename_tensors (file, ".ffn_gate_inp.per_expert_scale", ".ffn_down_exps.scale");
}

static void
fix_glm (File *file)
{
  gint64 rank = get_integer (file, ".attention.kv_lora_rank");
  gint64 key_size = get_integer (file, ".attention.key_length");
  gint64 value_size = get_integer (file, ".attention.value_length");

  /* The sizes of a head and those of the latent cache have each other's keys. */
  rename_architecture (file, "deepseek2");
  set_integer (file, ".attention.key_length_mla", key_size);
  set_integer (file, ".attention.value_length_mla", value_size > 0 ? value_size : key_size);
  set_integer (file, ".attention.key_length",
               MIN (rank, G_MAXINT) + MIN (get_integer (file, ".rope.dimension_count"), G_MAXINT));
  set_integer (file, ".attention.value_length", rank);
  set_integer (file, ".attention.head_count_kv", 1);
}

static void
fix_gpt_oss (File *file)
{
  if (ggo_weight_table_find_weight (file->table, "blk.0.ffn_gate_up_exps.weight") != NULL)
    refuse (file, _ ("the tensor “blk.0.ffn_gate_up_exps.weight”"));

  rename_architecture (file, "gpt-oss");
  set_text (file, ".rope.scaling.type", "yarn");
  if (get_integer (file, ".rope.scaling.original_context_length") <= 0)
    set_integer (file, ".rope.scaling.original_context_length", 4096);
  count_rows (file, ".expert_feed_forward_length", "blk.0.ffn_gate_exps.weight");
  rename_tensors (file, ".attn_out.weight", ".attn_output.weight");
  rename_tensors (file, ".attn_out.bias", ".attn_output.bias");
  rename_tensors (file, ".attn_sinks", ".attn_sinks.weight");
  rename_tensors (file, ".ffn_norm.weight", ".post_attention_norm.weight");
}

static void
fix_lfm2 (File *file)
{
  if (ggo_weight_table_rename_weight (file->table, "output_norm.weight", "token_embd_norm.weight"))
    count_rows (file, ".feed_forward_length", "blk.0.ffn_gate.weight");
}

static void
fix_mistral3 (File *file)
{
  GVariant *scale = get (file, ".rope.scaling.mscale");

  if (scale != NULL &&
      !(g_variant_is_of_type (scale, G_VARIANT_TYPE_DOUBLE) && g_variant_get_double (scale) == 1))
    refuse (file, _ ("“mistral3.rope.scaling.mscale” is not 1"));
  if (is_text (file, ".rope.scaling.type", ""))
    drop (file, ".rope.scaling.type");
  rename_key (file, ".rope.scaling.beta_fast", ".rope.scaling.yarn_beta_fast");
  rename_key (file, ".rope.scaling.beta_slow", ".rope.scaling.yarn_beta_slow");
  rename_key (file, ".rope.scaling.mscale_all_dim", ".rope.scaling.yarn_log_multiplier");
  rename_key (file, ".rope.scaling_beta", ".attention.temperature_scale");
}

/* A list has no key heads for the recurrent layers. */
static void
unlist_key_heads (File *file)
{
  GVariant *counts = get (file, ".attention.head_count_kv");
  guint8 is_recurrent[MAX_LAYERS];
  gint64 most = 0;
  gsize n_layers;

  if (counts == NULL || !g_variant_is_of_type (counts, G_VARIANT_TYPE_ARRAY))
    return;

  n_layers = MIN (g_variant_n_children (counts), MAX_LAYERS);
  for (gsize i = 0; i < n_layers; i++)
    {
      g_autoptr (GVariant) count = g_variant_get_child_value (counts, i);

      is_recurrent[i] = ggo_gguf_variant_to_integer (count) == 0;
      most = MAX (most, ggo_gguf_variant_to_integer (count));
    }
  if (memchr (is_recurrent, TRUE, n_layers) == NULL)
    return;

  set_integer (file, ".attention.head_count_kv", most);
  set (file, ".attention.recurrent_layers", GGO_METADATA_TYPE_BOOL,
       g_variant_new_fixed_array (G_VARIANT_TYPE_BOOLEAN, is_recurrent, n_layers, 1));
}

static void
fix_qwen35 (File *file)
{
  GVariant *order = get (file, ".ssm.v_head_reordered");

  if (order != NULL &&
      !(g_variant_is_of_type (order, G_VARIANT_TYPE_BOOLEAN) && g_variant_get_boolean (order)) &&
      get_integer (file, ".ssm.group_count") != get_integer (file, ".ssm.time_step_rank"))
    refuse (file, _ ("“ssm.v_head_reordered” is not true"));
  if (get_integer (file, ".feed_forward_length") == 0)
    drop (file, ".feed_forward_length");
  unlist_key_heads (file);
  rename_tensors (file, ".ssm_dt", ".ssm_dt.bias");
}

static const struct
{
  const char *architecture;
  void (*fix) (File *file);
  const char *pre_tokenizer; /* for files that say “default” */
} families[] = {
  { "gemma3", fix_gemma3, NULL },
  { "gemma4", fix_gemma4, NULL },
  { "glm4moelite", fix_glm, "glm4" },
  { "gptoss", fix_gpt_oss, "gpt-4o" },
  { "lfm2", fix_lfm2, "lfm2" },
  { "lfm2moe", fix_lfm2, "lfm2" },
  { "qwen2", NULL, "qwen2" },
  { "qwen3", NULL, "qwen2" },
  { "qwen3moe", NULL, "qwen2" },
  { "qwen35", fix_qwen35, "qwen35" },
  { "qwen35moe", fix_qwen35, "qwen35" },
  { "mistral3", fix_mistral3, "tekken" },
};

/* Ollama lists all the tokens that end a reply. llama.cpp has keys for two beside the usual one. */
static void
unlist_ends (File *file)
{
  static const char *const keys[] = { "tokenizer.ggml.eot_token_id",
                                      "tokenizer.ggml.eom_token_id" };
  GVariant *ends = get (file, "tokenizer.ggml.eos_token_ids");
  gsize n_keys = 0, n_ends;

  if (ends == NULL || !g_variant_is_of_type (ends, G_VARIANT_TYPE_ARRAY))
    return;

  n_ends = MIN (g_variant_n_children (ends), G_N_ELEMENTS (keys) + 1);
  for (gsize i = 0; i < n_ends && n_keys < G_N_ELEMENTS (keys); i++)
    {
      g_autoptr (GVariant) end = g_variant_get_child_value (ends, i);
      gint64 id = ggo_gguf_variant_to_integer (end);

      if (id < 0 || id == get_integer (file, "tokenizer.ggml.eos_token_id"))
        continue;
      if (get (file, keys[n_keys]) == NULL)
        set_integer (file, keys[n_keys], id);
      n_keys++;
    }
}

static gboolean
is_llama3 (const File *file)
{
  GVariant *tokens = get (file, "tokenizer.ggml.tokens");

  return is_text (file, ARCHITECTURE, "llama") && tokens != NULL &&
         g_variant_is_container (tokens) && g_variant_n_children (tokens) == TOKENS_OF_LLAMA3;
}

gboolean
ggo_gguf_translate_from_ollama (GgoWeightTable *table, GError **error)
{
  File file = { table, "", NULL };
  gboolean is_unnamed =
      get (&file, PRE_TOKENIZER) == NULL || is_text (&file, PRE_TOKENIZER, "default");

  for (gsize i = 0; i < G_N_ELEMENTS (families); i++)
    if (is_text (&file, ARCHITECTURE, families[i].architecture))
      {
        file.architecture = families[i].architecture;
        if (is_unnamed && families[i].pre_tokenizer != NULL &&
            is_text (&file, "tokenizer.ggml.model", "gpt2"))
          set_text (&file, PRE_TOKENIZER, families[i].pre_tokenizer);
        if (families[i].fix != NULL)
          families[i].fix (&file);
      }

  if (is_unnamed && is_llama3 (&file))
    set_text (&file, PRE_TOKENIZER, "llama-bpe");
  unlist_ends (&file);

  if (file.error != NULL)
    g_propagate_error (error, file.error);
  return file.error == NULL;
}
