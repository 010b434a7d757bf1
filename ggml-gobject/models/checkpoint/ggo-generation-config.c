#include "ggml-gobject/models/checkpoint/ggo-generation-config-private.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/formats/gguf/ggo-gguf-private.h"
#include "ggml-gobject/formats/io/ggo-model-file-private.h"
#include "ggml-gobject/formats/json/ggo-json-private.h"

#include <float.h>
#include <math.h>

#define SAMPLING "general.sampling."
#define SUPPRESS_TOKENS "tokenizer.ggml.suppress_tokens"
/* For the settings that llama.cpp has no key for. */
#define OURS "ggml_gobject.generation."

#define MAX_STOP_STRINGS 256
G_STATIC_ASSERT (MAX_STOP_STRINGS == 256); /* as a message says */
#define MAX_SUPPRESSED (1 << 20)

/* Old versions of transformers saved this default of theirs with every model. */
#define PLACEHOLDER_MAX_LENGTH 20

const GgoGenerationConfig ggo_default_generation_config = {
  .sampling = { .filters = { .temperature = 0.7, .top_k = 40, .top_p = 0.9 },
                .repetition_penalty = 1 },
};

/* transformers leaves a setting out of the file when it has this value, and the converters to GGUF
 * copy what is there. So Gemma, which states only top_k and top_p, asks for a temperature of 1. */
static const GgoSamplingFilters omitted = { .temperature = 1, .top_k = 50, .top_p = 1 };

#define COUNT(name)                                                                                \
  {                                                                                                \
#name, OURS #name, G_STRUCT_OFFSET(GgoGenerationConfig, name)                                  \
  }

static const struct
{
  const char *key, *gguf;
  glong offset;
} counts[] = {
  COUNT (max_new_tokens), COUNT (max_length),           COUNT (min_new_tokens),
  COUNT (min_length),     COUNT (no_repeat_ngram_size),
};

typedef enum
{
  ALWAYS,
  IF_SAMPLING,
  UNLESS_SAMPLING,
} Condition;

/* The keys of beam search, such as length_penalty, have no effect without num_beams. */
static const struct
{
  const char *key, *gguf;
  double neutral; /* the value that changes nothing, or NaN */
  Condition condition;
} unsupported[] = {
  { "bad_words_ids", NULL, NAN, ALWAYS },
  { "constraints", NULL, NAN, ALWAYS },
  { "dola_layers", NULL, NAN, ALWAYS },
  { "encoder_no_repeat_ngram_size", NULL, 0, ALWAYS },
  { "encoder_repetition_penalty", NULL, 1, ALWAYS },
  { "epsilon_cutoff", NULL, 0, IF_SAMPLING },
  { "eta_cutoff", NULL, 0, IF_SAMPLING },
  { "exponential_decay_length_penalty", NULL, NAN, ALWAYS },
  { "force_words_ids", NULL, NAN, ALWAYS },
  { "forced_bos_token_id", NULL, NAN, ALWAYS },
  { "forced_eos_token_id", NULL, NAN, ALWAYS },
  { "guidance_scale", NULL, 1, ALWAYS },
  { "is_assistant", NULL, 0, ALWAYS },
  { "max_time", NULL, NAN, ALWAYS },
  { "num_beams", NULL, 1, ALWAYS },
  { "num_return_sequences", NULL, 1, ALWAYS },
  { "penalty_alpha", NULL, 0, UNLESS_SAMPLING },
  { "sequence_bias", NULL, NAN, ALWAYS },
  { "token_healing", NULL, 0, ALWAYS },
  { "top_h", NULL, NAN, IF_SAMPLING },
  { "typical_p", NULL, 1, IF_SAMPLING },
  { "watermarking_config", NULL, NAN, ALWAYS },
  { NULL, SAMPLING "mirostat", 0, ALWAYS },
  { NULL, SAMPLING "sequence", NAN, ALWAYS },
  { NULL, SAMPLING "xtc_probability", 0, ALWAYS },
};

/* A setting is asked for by its name in JSON and its name in GGUF; either may be NULL. */
typedef struct
{
  GgoGenerationConfig *config;
  GgoWeightFile *gguf; /* or else the following */
  const char *file_name;
  const GgoJson *root;
} Reader;

static void
refuse (Reader *reader, const char *key, const char *gguf, GgoError code, const char *problem)
{
  if (reader->config->refusal == NULL)
    reader->config->refusal = g_error_new (
        GGO_ERROR, (int) code, _ ("“%s” in %s %s"), reader->gguf != NULL ? gguf : key,
        reader->gguf != NULL ? _ ("the model's metadata") : reader->file_name, problem);
}

static const GgoJson *
get_json (Reader *reader, const char *key)
{
  const GgoJson *value = key != NULL ? ggo_json_get (reader->root, key) : NULL;

  if (key != NULL && ggo_json_type (value) == GGO_JSON_NULL)
    value = ggo_json_get (ggo_json_get (reader->root, "text_config"), key);
  return ggo_json_type (value) != GGO_JSON_NULL ? value : NULL;
}

static GVariant *
get_metadata (Reader *reader, const char *gguf)
{
  return reader->gguf != NULL && gguf != NULL
             ? ggo_weight_file_get_metadata (reader->gguf, gguf, NULL)
             : NULL;
}

static double
variant_to_number (GVariant *value)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  /* 0.7 was stored as a float, and should be 0.7 again. */
  if (g_variant_is_of_type (value, G_VARIANT_TYPE_DOUBLE))
    return g_ascii_strtod (
        g_ascii_formatd (digits, sizeof digits, "%.7g", g_variant_get_double (value)), NULL);
  if (g_variant_is_of_type (value, G_VARIANT_TYPE_INT32))
    return g_variant_get_int32 (value);
  return ggo_gguf_variant_to_integer (value) >= 0 ? (double) ggo_gguf_variant_to_integer (value)
                                                  : NAN;
}

/* FALSE if the setting is absent. @number is NaN if it is no number. */
static gboolean
find_number (Reader *reader, const char *key, const char *gguf, double *number)
{
  g_autoptr (GVariant) variant = get_metadata (reader, gguf);
  const GgoJson *json = get_json (reader, key);

  if (variant != NULL)
    *number = variant_to_number (variant);
  else if (ggo_json_type (json) == GGO_JSON_BOOLEAN)
    *number = ggo_json_to_boolean (json, FALSE);
  else
    *number = ggo_json_to_double (json, NAN);
  return variant != NULL || json != NULL;
}

/* Returns whether it has set @value. */
static gboolean
read_double (Reader *reader,
             const char *key,
             const char *gguf,
             double minimum,
             double maximum,
             double *value)
{
  double number;

  if (!find_number (reader, key, gguf, &number))
    return FALSE;
  if (!(number >= minimum && number <= maximum))
    {
      refuse (reader, key, gguf, GGO_ERROR_MALFORMED, _ ("is no number, or is out of range"));
      return FALSE;
    }
  *value = number;
  return TRUE;
}

/* Files use -1, too, for no limit. */
static gboolean
read_count (Reader *reader, const char *key, const char *gguf, int *value)
{
  double number;

  if (!read_double (reader, key, gguf, -1, DBL_MAX, &number))
    return FALSE;
  if (number != floor (number))
    refuse (reader, key, gguf, GGO_ERROR_MALFORMED, _ ("is no whole number"));
  *value = (int) CLAMP (number, 0, G_MAXINT);
  return TRUE;
}

static GArray *
read_ids (Reader *reader, const char *key, const char *gguf)
{
  g_autoptr (GVariant) variant = get_metadata (reader, gguf);
  const GgoJson *json = get_json (reader, key);
  g_autoptr (GArray) ids = g_array_new (FALSE, FALSE, sizeof (gint32));
  gboolean valid = variant != NULL ? g_variant_is_of_type (variant, G_VARIANT_TYPE ("ai"))
                                   : json == NULL || ggo_json_type (json) == GGO_JSON_ARRAY;
  gsize length = variant != NULL && valid ? g_variant_n_children (variant) : ggo_json_length (json);

  valid = valid && length <= MAX_SUPPRESSED;
  if (valid && variant != NULL)
    g_array_append_vals (ids, g_variant_get_data (variant), (guint) length);
  for (gsize i = 0; valid && json != NULL && i < length; i++)
    {
      gint64 number = ggo_json_to_int (ggo_json_at (json, i), G_MAXINT64);
      gint32 id = (gint32) number;

      valid = id == number;
      g_array_append_val (ids, id);
    }

  if (!valid)
    refuse (reader, key, gguf, GGO_ERROR_MALFORMED, _ ("is no list of token ids"));
  return valid && length > 0 ? g_steal_pointer (&ids) : NULL;
}

static char **
read_strings (Reader *reader, const char *key, const char *gguf)
{
  g_autoptr (GVariant) variant = get_metadata (reader, gguf);
  const GgoJson *json = get_json (reader, key);
  g_autoptr (GStrvBuilder) strings = g_strv_builder_new ();
  gboolean is_list = ggo_json_type (json) == GGO_JSON_ARRAY;
  gsize length = is_list ? ggo_json_length (json) : json != NULL;
  gboolean valid = variant == NULL && length <= MAX_STOP_STRINGS;

  if (variant != NULL && g_variant_is_of_type (variant, G_VARIANT_TYPE_STRING_ARRAY) &&
      g_variant_n_children (variant) <= MAX_STOP_STRINGS)
    return g_variant_dup_strv (variant, NULL);

  for (gsize i = 0; valid && i < length; i++)
    {
      const char *string = ggo_json_to_string (is_list ? ggo_json_at (json, i) : json, NULL);

      valid = string != NULL;
      if (valid)
        g_strv_builder_add (strings, string);
    }

  if (!valid)
    refuse (reader, key, gguf, GGO_ERROR_MALFORMED, _ ("is no list of at most 256 strings"));
  return valid && length > 0 ? g_strv_builder_end (strings) : NULL;
}

static void
read_sampling (Reader *reader, gboolean greedy)
{
  GgoSampling *sampling = &reader->config->sampling;
  GgoSamplingFilters stated = omitted;
  int window = -1;
  int n_stated =
      read_double (reader, "temperature", SAMPLING "temp", -FLT_MAX, FLT_MAX, &stated.temperature) +
      read_count (reader, "top_k", SAMPLING "top_k", &stated.top_k) +
      read_double (reader, "top_p", SAMPLING "top_p", 0, 1, &stated.top_p) +
      read_double (reader, "min_p", SAMPLING "min_p", 0, 1, &stated.min_p);

  /* Greediness is kept apart from the temperature, so that the caller can turn it off. */
  greedy = greedy || stated.temperature <= 0;
  if (stated.temperature <= 0)
    stated.temperature = sampling->filters.temperature;
  if (n_stated > 0)
    sampling->filters = stated;
  sampling->filters.greedy = greedy;
  reader->config->states_sampling = n_stated > 0 || greedy;

  read_double (reader, "repetition_penalty", SAMPLING "penalty_repeat", FLT_MIN, FLT_MAX,
               &sampling->repetition_penalty);
  read_count (reader, NULL, SAMPLING "penalty_last_n", &window);
  if (window == 0)
    sampling->repetition_penalty = 1;
  sampling->penalty_window = (gsize) MAX (window, 0);
}

static void
read_settings (Reader *reader)
{
  GgoGenerationConfig *config = reader->config;
  double do_sample = NAN;

  read_double (reader, "do_sample", NULL, 0, 1, &do_sample);
  read_sampling (reader, do_sample == 0);

  for (gsize i = 0; i < G_N_ELEMENTS (counts); i++)
    read_count (reader, counts[i].key, counts[i].gguf,
                G_STRUCT_MEMBER_P (config, counts[i].offset));
  if (config->max_length == PLACEHOLDER_MAX_LENGTH || config->max_new_tokens > 0)
    config->max_length = 0;
  if (config->min_new_tokens > 0)
    config->min_length = 0;

  config->suppress_tokens = read_ids (reader, "suppress_tokens", SUPPRESS_TOKENS);
  config->begin_suppress_tokens =
      read_ids (reader, "begin_suppress_tokens", OURS "begin_suppress_tokens");
  config->stop_strings = read_strings (reader, "stop_strings", OURS "stop_strings");

  for (gsize i = 0; i < G_N_ELEMENTS (unsupported); i++)
    {
      Condition condition = unsupported[i].condition;
      const GgoJson *json = get_json (reader, unsupported[i].key);
      gboolean is_empty = ggo_json_type (json) == GGO_JSON_ARRAY && ggo_json_length (json) == 0;
      double number;

      if (!is_empty && (condition == ALWAYS || (condition == IF_SAMPLING) == (do_sample == 1)) &&
          find_number (reader, unsupported[i].key, unsupported[i].gguf, &number) &&
          number != unsupported[i].neutral)
        refuse (reader, unsupported[i].key, unsupported[i].gguf, GGO_ERROR_UNSUPPORTED,
                _ ("is not supported"));
    }
}

GgoGenerationConfig *
ggo_generation_config_load (GFile *location,
                            GgoWeightFile *weights,
                            GCancellable *cancellable,
                            GError **error)
{
  /* Older models keep these settings with all their others. */
  static const char *const file_names[] = { "generation_config.json", "config.json" };
  g_autoptr (GgoJsonDocument) document = NULL;
  Reader reader = { 0 };

  if (ggo_weight_file_get_format (weights) == GGO_WEIGHT_FORMAT_GGUF)
    reader.gguf = weights;

  for (gsize i = 0; reader.gguf == NULL && document == NULL && i < G_N_ELEMENTS (file_names); i++)
    {
      g_autoptr (GFile) file = ggo_model_file_find (location, file_names[i], cancellable);

      reader.file_name = file_names[i];
      if (file != NULL && (document = ggo_json_load (file, cancellable, error)) == NULL)
        return NULL;
    }
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;

  reader.root = ggo_json_document_get_root (document);
  reader.config = g_memdup2 (&ggo_default_generation_config, sizeof *reader.config);
  read_settings (&reader);
  return reader.config;
}

void
ggo_generation_config_free (GgoGenerationConfig *self)
{
  g_clear_pointer (&self->suppress_tokens, g_array_unref);
  g_clear_pointer (&self->begin_suppress_tokens, g_array_unref);
  g_strfreev (self->stop_strings);
  g_clear_error (&self->refusal);
  g_free (self);
}

static gboolean
write_float (GgoWeightWriter *writer, const char *key, double value, GError **error)
{
  return ggo_weight_writer_set_metadata_as (writer, key, g_variant_new_double (value),
                                            GGO_METADATA_TYPE_F32, error);
}

static gboolean
write_ids (GgoWeightWriter *writer, const char *key, const GArray *ids, GError **error)
{
  return ids == NULL ||
         ggo_weight_writer_set_metadata (
             writer, key,
             g_variant_new_fixed_array (G_VARIANT_TYPE_INT32, ids->data, ids->len, sizeof (gint32)),
             error);
}

/* All four, or llama.cpp would fill in defaults that differ from transformers'. */
static gboolean
write_filters (GgoWeightWriter *writer, const GgoSamplingFilters *filters, GError **error)
{
  return write_float (writer, SAMPLING "temp", filters->greedy ? 0 : filters->temperature, error) &&
         ggo_weight_writer_set_metadata (writer, SAMPLING "top_k",
                                         g_variant_new_int32 (filters->top_k), error) &&
         write_float (writer, SAMPLING "top_p", filters->top_p, error) &&
         write_float (writer, SAMPLING "min_p", filters->min_p, error);
}

gboolean
ggo_generation_config_export (const GgoGenerationConfig *self,
                              GgoWeightWriter *writer,
                              GError **error)
{
  double penalty = self->sampling.repetition_penalty;

  if (self->refusal != NULL)
    {
      g_propagate_error (error, g_error_copy (self->refusal));
      return FALSE;
    }

  for (gsize i = 0; i < G_N_ELEMENTS (counts); i++)
    {
      int count = G_STRUCT_MEMBER (int, self, counts[i].offset);

      if (count > 0 && !ggo_weight_writer_set_metadata (writer, counts[i].gguf,
                                                        g_variant_new_int32 (count), error))
        return FALSE;
    }

  return (!self->states_sampling || write_filters (writer, &self->sampling.filters, error)) &&
         (penalty == 1 || write_float (writer, SAMPLING "penalty_repeat", penalty, error)) &&
         write_ids (writer, SUPPRESS_TOKENS, self->suppress_tokens, error) &&
         write_ids (writer, OURS "begin_suppress_tokens", self->begin_suppress_tokens, error) &&
         (self->stop_strings == NULL ||
          ggo_weight_writer_set_metadata (
              writer, OURS "stop_strings",
              g_variant_new_strv ((const char *const *) self->stop_strings, -1), error));
}
