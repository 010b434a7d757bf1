/* The getters and setters of GgoGenerateOptions. */
#include "ggml-gobject/models/generation/ggo-generate-options-private.h"

/**
 * ggo_generate_options_get_max_tokens:
 * @self: options
 *
 * Gets [property@GGML.GenerateOptions:max-tokens].
 *
 * Returns: the most tokens to generate, or -1
 */
int
ggo_generate_options_get_max_tokens (GgoGenerateOptions *self)
{
  g_return_val_if_fail (GGO_IS_GENERATE_OPTIONS (self), 0);

  return self->max_tokens;
}

/**
 * ggo_generate_options_set_max_tokens:
 * @self: options
 * @max_tokens: the most tokens to generate, or -1
 *
 * Sets [property@GGML.GenerateOptions:max-tokens].
 */
void
ggo_generate_options_set_max_tokens (GgoGenerateOptions *self, int max_tokens)
{
  g_return_if_fail (GGO_IS_GENERATE_OPTIONS (self));

  g_object_set (self, "max-tokens", max_tokens, NULL);
}

/**
 * ggo_generate_options_get_stop:
 * @self: options
 *
 * Gets [property@GGML.GenerateOptions:stop].
 *
 * Returns: (nullable) (array zero-terminated=1) (transfer none): the strings that end a reply
 */
const char *const *
ggo_generate_options_get_stop (GgoGenerateOptions *self)
{
  g_return_val_if_fail (GGO_IS_GENERATE_OPTIONS (self), NULL);

  return (const char *const *) self->stop;
}

/**
 * ggo_generate_options_set_stop:
 * @self: options
 * @stop: (nullable) (array zero-terminated=1): the strings that end a reply
 *
 * Sets [property@GGML.GenerateOptions:stop].
 */
void
ggo_generate_options_set_stop (GgoGenerateOptions *self, const char *const *stop)
{
  g_return_if_fail (GGO_IS_GENERATE_OPTIONS (self));

  g_object_set (self, "stop", stop, NULL);
}

/**
 * ggo_generate_options_get_sampler:
 * @self: options
 *
 * Gets [property@GGML.GenerateOptions:sampler].
 *
 * Returns: (nullable) (transfer none): what picks each token
 */
GgoSampler *
ggo_generate_options_get_sampler (GgoGenerateOptions *self)
{
  g_return_val_if_fail (GGO_IS_GENERATE_OPTIONS (self), NULL);

  return self->sampler;
}

/**
 * ggo_generate_options_set_sampler:
 * @self: options
 * @sampler: (nullable): what picks each token
 *
 * Sets [property@GGML.GenerateOptions:sampler].
 */
void
ggo_generate_options_set_sampler (GgoGenerateOptions *self, GgoSampler *sampler)
{
  g_return_if_fail (GGO_IS_GENERATE_OPTIONS (self));

  g_object_set (self, "sampler", sampler, NULL);
}

/**
 * ggo_generate_options_get_template_variables:
 * @self: options
 *
 * Gets [property@GGML.GenerateOptions:template-variables].
 *
 * Returns: (nullable): a JSON object
 */
const char *
ggo_generate_options_get_template_variables (GgoGenerateOptions *self)
{
  g_return_val_if_fail (GGO_IS_GENERATE_OPTIONS (self), NULL);

  return self->template_variables;
}

/**
 * ggo_generate_options_set_template_variables:
 * @self: options
 * @template_variables: (nullable): a JSON object
 *
 * Sets [property@GGML.GenerateOptions:template-variables].
 */
void
ggo_generate_options_set_template_variables (GgoGenerateOptions *self,
                                             const char *template_variables)
{
  g_return_if_fail (GGO_IS_GENERATE_OPTIONS (self));

  g_object_set (self, "template-variables", template_variables, NULL);
}

/**
 * ggo_generate_options_get_parse_special:
 * @self: options
 *
 * Gets [property@GGML.GenerateOptions:parse-special].
 *
 * Returns: whether a prompt may spell special tokens
 */
gboolean
ggo_generate_options_get_parse_special (GgoGenerateOptions *self)
{
  g_return_val_if_fail (GGO_IS_GENERATE_OPTIONS (self), FALSE);

  return self->parse_special;
}

/**
 * ggo_generate_options_set_parse_special:
 * @self: options
 * @parse_special: whether a prompt may spell special tokens
 *
 * Sets [property@GGML.GenerateOptions:parse-special].
 */
void
ggo_generate_options_set_parse_special (GgoGenerateOptions *self, gboolean parse_special)
{
  g_return_if_fail (GGO_IS_GENERATE_OPTIONS (self));

  g_object_set (self, "parse-special", !!parse_special, NULL);
}

/**
 * ggo_generate_options_get_allow_repetition:
 * @self: options
 *
 * Gets [property@GGML.GenerateOptions:allow-repetition].
 *
 * Returns: whether a reply may repeat itself without end
 *
 * Since: 0.2
 */
gboolean
ggo_generate_options_get_allow_repetition (GgoGenerateOptions *self)
{
  g_return_val_if_fail (GGO_IS_GENERATE_OPTIONS (self), FALSE);

  return self->allow_repetition;
}

/**
 * ggo_generate_options_set_allow_repetition:
 * @self: options
 * @allow_repetition: whether a reply may repeat itself without end
 *
 * Sets [property@GGML.GenerateOptions:allow-repetition].
 *
 * Since: 0.2
 */
void
ggo_generate_options_set_allow_repetition (GgoGenerateOptions *self, gboolean allow_repetition)
{
  g_return_if_fail (GGO_IS_GENERATE_OPTIONS (self));

  g_object_set (self, "allow-repetition", !!allow_repetition, NULL);
}

/**
 * ggo_generate_options_get_ignore_model_settings:
 * @self: options
 *
 * Gets [property@GGML.GenerateOptions:ignore-model-settings].
 *
 * Returns: whether the model's own settings are ignored
 *
 * Since: 0.2
 */
gboolean
ggo_generate_options_get_ignore_model_settings (GgoGenerateOptions *self)
{
  g_return_val_if_fail (GGO_IS_GENERATE_OPTIONS (self), FALSE);

  return self->ignore_model_settings;
}

/**
 * ggo_generate_options_set_ignore_model_settings:
 * @self: options
 * @ignore_model_settings: whether the model's own settings are ignored
 *
 * Sets [property@GGML.GenerateOptions:ignore-model-settings].
 *
 * Since: 0.2
 */
void
ggo_generate_options_set_ignore_model_settings (GgoGenerateOptions *self,
                                                gboolean ignore_model_settings)
{
  g_return_if_fail (GGO_IS_GENERATE_OPTIONS (self));

  g_object_set (self, "ignore-model-settings", !!ignore_model_settings, NULL);
}

/**
 * ggo_generate_options_get_json_schema:
 * @self: options
 *
 * Gets [property@GGML.GenerateOptions:json-schema].
 *
 * Returns: (nullable): a JSON schema
 *
 * Since: 0.2
 */
const char *
ggo_generate_options_get_json_schema (GgoGenerateOptions *self)
{
  g_return_val_if_fail (GGO_IS_GENERATE_OPTIONS (self), NULL);

  return self->json_schema;
}

/**
 * ggo_generate_options_set_json_schema:
 * @self: options
 * @json_schema: (nullable): a JSON schema
 *
 * Sets [property@GGML.GenerateOptions:json-schema].
 *
 * Since: 0.2
 */
void
ggo_generate_options_set_json_schema (GgoGenerateOptions *self, const char *json_schema)
{
  g_return_if_fail (GGO_IS_GENERATE_OPTIONS (self));

  g_object_set (self, "json-schema", json_schema, NULL);
}

/**
 * ggo_generate_options_get_grammar:
 * @self: options
 *
 * Gets [property@GGML.GenerateOptions:grammar].
 *
 * Returns: (nullable) (transfer none): what the answer is held to
 *
 * Since: 0.2
 */
GgoGrammar *
ggo_generate_options_get_grammar (GgoGenerateOptions *self)
{
  g_return_val_if_fail (GGO_IS_GENERATE_OPTIONS (self), NULL);

  return self->grammar;
}

/**
 * ggo_generate_options_set_grammar:
 * @self: options
 * @grammar: (nullable): what the answer is held to
 *
 * Sets [property@GGML.GenerateOptions:grammar].
 *
 * Since: 0.2
 */
void
ggo_generate_options_set_grammar (GgoGenerateOptions *self, GgoGrammar *grammar)
{
  g_return_if_fail (GGO_IS_GENERATE_OPTIONS (self));

  g_object_set (self, "grammar", grammar, NULL);
}

/**
 * ggo_generate_options_get_prefix:
 * @self: options
 *
 * Gets [property@GGML.GenerateOptions:prefix].
 *
 * Returns: (nullable): the beginning of the answer
 *
 * Since: 0.2
 */
const char *
ggo_generate_options_get_prefix (GgoGenerateOptions *self)
{
  g_return_val_if_fail (GGO_IS_GENERATE_OPTIONS (self), NULL);

  return self->prefix;
}

/**
 * ggo_generate_options_set_prefix:
 * @self: options
 * @prefix: (nullable): the beginning of the answer
 *
 * Sets [property@GGML.GenerateOptions:prefix].
 *
 * Since: 0.2
 */
void
ggo_generate_options_set_prefix (GgoGenerateOptions *self, const char *prefix)
{
  g_return_if_fail (GGO_IS_GENERATE_OPTIONS (self));

  g_object_set (self, "prefix", prefix, NULL);
}

/**
 * ggo_generate_options_get_max_reasoning_tokens:
 * @self: options
 *
 * Gets [property@GGML.GenerateOptions:max-reasoning-tokens].
 *
 * Returns: the most tokens of reasoning, or -1
 *
 * Since: 0.2
 */
int
ggo_generate_options_get_max_reasoning_tokens (GgoGenerateOptions *self)
{
  g_return_val_if_fail (GGO_IS_GENERATE_OPTIONS (self), 0);

  return self->max_reasoning_tokens;
}

/**
 * ggo_generate_options_set_max_reasoning_tokens:
 * @self: options
 * @max_reasoning_tokens: the most tokens of reasoning, or -1
 *
 * Sets [property@GGML.GenerateOptions:max-reasoning-tokens].
 *
 * Since: 0.2
 */
void
ggo_generate_options_set_max_reasoning_tokens (GgoGenerateOptions *self, int max_reasoning_tokens)
{
  g_return_if_fail (GGO_IS_GENERATE_OPTIONS (self));

  g_object_set (self, "max-reasoning-tokens", max_reasoning_tokens, NULL);
}

/**
 * ggo_generate_options_get_require_call:
 * @self: options
 *
 * Gets [property@GGML.GenerateOptions:require-call].
 *
 * Returns: whether the reply must call a tool
 *
 * Since: 0.2
 */
gboolean
ggo_generate_options_get_require_call (GgoGenerateOptions *self)
{
  g_return_val_if_fail (GGO_IS_GENERATE_OPTIONS (self), FALSE);

  return self->require_call;
}

/**
 * ggo_generate_options_set_require_call:
 * @self: options
 * @require_call: whether the reply must call a tool
 *
 * Sets [property@GGML.GenerateOptions:require-call].
 *
 * Since: 0.2
 */
void
ggo_generate_options_set_require_call (GgoGenerateOptions *self, gboolean require_call)
{
  g_return_if_fail (GGO_IS_GENERATE_OPTIONS (self));

  g_object_set (self, "require-call", !!require_call, NULL);
}

/**
 * ggo_generate_options_get_forbid_call:
 * @self: options
 *
 * Gets [property@GGML.GenerateOptions:forbid-call].
 *
 * Returns: whether the reply must not call a tool
 *
 * Since: 0.2
 */
gboolean
ggo_generate_options_get_forbid_call (GgoGenerateOptions *self)
{
  g_return_val_if_fail (GGO_IS_GENERATE_OPTIONS (self), FALSE);

  return self->forbid_call;
}

/**
 * ggo_generate_options_set_forbid_call:
 * @self: options
 * @forbid_call: whether the reply must not call a tool
 *
 * Sets [property@GGML.GenerateOptions:forbid-call].
 *
 * Since: 0.2
 */
void
ggo_generate_options_set_forbid_call (GgoGenerateOptions *self, gboolean forbid_call)
{
  g_return_if_fail (GGO_IS_GENERATE_OPTIONS (self));

  g_object_set (self, "forbid-call", !!forbid_call, NULL);
}

/**
 * ggo_generate_options_get_required_tool:
 * @self: options
 *
 * Gets [property@GGML.GenerateOptions:required-tool].
 *
 * Returns: (nullable): the name of a tool
 *
 * Since: 0.2
 */
const char *
ggo_generate_options_get_required_tool (GgoGenerateOptions *self)
{
  g_return_val_if_fail (GGO_IS_GENERATE_OPTIONS (self), NULL);

  return self->required_tool;
}

/**
 * ggo_generate_options_set_required_tool:
 * @self: options
 * @required_tool: (nullable): the name of a tool
 *
 * Sets [property@GGML.GenerateOptions:required-tool].
 *
 * Since: 0.2
 */
void
ggo_generate_options_set_required_tool (GgoGenerateOptions *self, const char *required_tool)
{
  g_return_if_fail (GGO_IS_GENERATE_OPTIONS (self));

  g_object_set (self, "required-tool", required_tool, NULL);
}

/**
 * ggo_generate_options_get_log_probabilities:
 * @self: options
 *
 * Gets [property@GGML.GenerateOptions:log-probabilities].
 *
 * Returns: whether to keep log probabilities
 *
 * Since: 0.2
 */
gboolean
ggo_generate_options_get_log_probabilities (GgoGenerateOptions *self)
{
  g_return_val_if_fail (GGO_IS_GENERATE_OPTIONS (self), FALSE);

  return self->log_probabilities;
}

/**
 * ggo_generate_options_set_log_probabilities:
 * @self: options
 * @log_probabilities: whether to keep log probabilities
 *
 * Sets [property@GGML.GenerateOptions:log-probabilities].
 *
 * Since: 0.2
 */
void
ggo_generate_options_set_log_probabilities (GgoGenerateOptions *self, gboolean log_probabilities)
{
  g_return_if_fail (GGO_IS_GENERATE_OPTIONS (self));

  g_object_set (self, "log-probabilities", !!log_probabilities, NULL);
}

/**
 * ggo_generate_options_get_n_top_tokens:
 * @self: options
 *
 * Gets [property@GGML.GenerateOptions:n-top-tokens].
 *
 * Returns: how many of the likeliest tokens to keep
 *
 * Since: 0.2
 */
int
ggo_generate_options_get_n_top_tokens (GgoGenerateOptions *self)
{
  g_return_val_if_fail (GGO_IS_GENERATE_OPTIONS (self), 0);

  return self->n_top_tokens;
}

/**
 * ggo_generate_options_set_n_top_tokens:
 * @self: options
 * @n_top_tokens: how many of the likeliest tokens to keep
 *
 * Sets [property@GGML.GenerateOptions:n-top-tokens].
 *
 * Since: 0.2
 */
void
ggo_generate_options_set_n_top_tokens (GgoGenerateOptions *self, int n_top_tokens)
{
  g_return_if_fail (GGO_IS_GENERATE_OPTIONS (self));

  g_object_set (self, "n-top-tokens", n_top_tokens, NULL);
}
