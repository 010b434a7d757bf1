#include "ggml-gobject/text/grammar/ggo-grammar-builder-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/call/ggo-call-private.h"
#include "ggml-gobject/text/grammar/ggo-matcher-private.h"
#include "ggml-gobject/text/grammar/rules/ggo-gbnf-private.h"

#include <string.h>

/**
 * GgoGrammar:
 *
 * A set of texts that a model's reply can be held to.
 *
 * It is made from a JSON schema, a regular expression, a list of choices or GBNF rules. What cannot
 * be enforced is refused with %GGO_ERROR_UNSUPPORTED, and what nothing could fit with
 * %GGO_ERROR_INVALID_ARGUMENT. A grammar never changes, and serves any models and threads.
 *
 * Since: 0.2
 */

struct _GgoGrammar
{
  GObject parent_instance;

  GgoRules *rules; /* NULL if it was made without a constructor */
  gboolean is_json;
};

G_DEFINE_FINAL_TYPE (GgoGrammar, ggo_grammar, G_TYPE_OBJECT)

static void
ggo_grammar_finalize (GObject *object)
{
  g_clear_pointer (&GGO_GRAMMAR (object)->rules, ggo_rules_unref);

  G_OBJECT_CLASS (ggo_grammar_parent_class)->finalize (object);
}

static void
ggo_grammar_class_init (GgoGrammarClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ggo_grammar_finalize;
}

static void
ggo_grammar_init (GgoGrammar *self)
{
}

GgoRules *
ggo_grammar_get_rules (GgoGrammar *self, GError **error)
{
  if (self->rules == NULL)
    g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_OBJECT,
                         _ ("The grammar was made without a constructor"));
  return self->rules;
}

GgoGrammar *
ggo_grammar_builder_finish (GgoGrammarBuilder *self, GgoRule root, GError **error)
{
  GgoRules *rules = ggo_grammar_builder_take_rules (self, root, error);
  GgoGrammar *grammar;

  if (rules == NULL)
    return NULL;
  grammar = g_object_new (GGO_TYPE_GRAMMAR, NULL);
  grammar->rules = rules;
  return grammar;
}

GgoRule
ggo_rule_grammar (GgoGrammarBuilder *builder, GgoGrammar *grammar)
{
  if (builder->work.failed ||
      !ggo_work_check (&builder->work, ggo_grammar_get_rules (grammar, &builder->error) != NULL))
    return GGO_RULE_NEVER;
  return ggo_rule_embed (builder, grammar->rules);
}

/* @size is that of all sources so far. */
static gboolean
check_source (GgoGrammarBuilder *builder, const char *source, gsize *size)
{
  gsize length = strnlen (source, GGO_MAX_GRAMMAR_SIZE + 1);

  *size += length;
  if (*size > GGO_MAX_GRAMMAR_SIZE)
    return ggo_work_fail (&builder->work, GGO_ERROR_LIMIT,
                          _ ("The grammar is longer than the limit of 4 MiB"));
  return ggo_work_validate (&builder->work, source, length);
}

static GgoRule
add_source (GgoGrammarBuilder *builder, GgoGrammarFormat format, const char *source)
{
  g_autoptr (GgoJsonDocument) document = NULL;
  gsize size = 0;

  if (!check_source (builder, source, &size))
    return GGO_RULE_NEVER;

  switch (format)
    {
    case GGO_GRAMMAR_FORMAT_JSON_SCHEMA:
      document = ggo_json_parse (source, size, builder->work.cancellable, &builder->error);
      if (!ggo_work_check (&builder->work, document != NULL))
        return GGO_RULE_NEVER;
      return ggo_rule_schema (builder, ggo_json_document_get_root (document), NULL);
    case GGO_GRAMMAR_FORMAT_REGEX:
      return ggo_rule_regex (builder, source);
    case GGO_GRAMMAR_FORMAT_GBNF:
      return ggo_rule_gbnf (builder, source);
    default:
      ggo_work_fail (&builder->work, GGO_ERROR_INVALID_ARGUMENT, _ ("Unknown grammar format %d"),
                     format);
      return GGO_RULE_NEVER;
    }
}

/**
 * ggo_grammar_compile:
 * @format: how @source is written
 * @source: a schema, a regular expression or rules
 * @cancellable: (nullable): stops the compiling
 * @error: return location for an error
 *
 * Makes a grammar as the constructors do, but can be cancelled.
 *
 * Returns: (transfer full): the grammar
 *
 * Since: 0.2
 */
GgoGrammar *
ggo_grammar_compile (GgoGrammarFormat format,
                     const char *source,
                     GCancellable *cancellable,
                     GError **error)
{
  g_autoptr (GgoGrammarBuilder) builder = NULL;
  GgoGrammar *self;

  g_return_val_if_fail (source != NULL, NULL);

  builder = ggo_grammar_builder_new (cancellable);
  self = ggo_grammar_builder_finish (builder, add_source (builder, format, source), error);
  if (self != NULL)
    self->is_json = format == GGO_GRAMMAR_FORMAT_JSON_SCHEMA;
  return self;
}

/**
 * ggo_grammar_new_from_json_schema:
 * @schema: a JSON schema of draft 4 or later, as JSON text
 * @error: return location for an error
 *
 * Makes a grammar for JSON that is valid under @schema, with its properties in the schema's order.
 *
 * Returns: (transfer full): the grammar
 *
 * Since: 0.2
 */
GgoGrammar *
ggo_grammar_new_from_json_schema (const char *schema, GError **error)
{
  return ggo_grammar_compile (GGO_GRAMMAR_FORMAT_JSON_SCHEMA, schema, NULL, error);
}

/**
 * ggo_grammar_new_from_regex:
 * @pattern: a regular expression in JavaScript's syntax
 * @error: return location for an error
 *
 * Makes a grammar for the texts that match @pattern as a whole.
 *
 * Returns: (transfer full): the grammar
 *
 * Since: 0.2
 */
GgoGrammar *
ggo_grammar_new_from_regex (const char *pattern, GError **error)
{
  return ggo_grammar_compile (GGO_GRAMMAR_FORMAT_REGEX, pattern, NULL, error);
}

/**
 * ggo_grammar_new_from_gbnf:
 * @rules: rules in GBNF, of which `root` is the whole text
 * @error: return location for an error
 *
 * Makes a grammar from rules, which may be ambiguous, and recursive in any way.
 *
 * Returns: (transfer full): the grammar
 *
 * Since: 0.2
 */
GgoGrammar *
ggo_grammar_new_from_gbnf (const char *rules, GError **error)
{
  return ggo_grammar_compile (GGO_GRAMMAR_FORMAT_GBNF, rules, NULL, error);
}

/**
 * ggo_grammar_new_from_choices:
 * @choices: (array zero-terminated=1): the texts, at least one
 * @error: return location for an error
 *
 * Makes a grammar for exactly these texts.
 *
 * Returns: (transfer full): the grammar
 *
 * Since: 0.2
 */
GgoGrammar *
ggo_grammar_new_from_choices (const char *const *choices, GError **error)
{
  g_autoptr (GgoGrammarBuilder) builder = ggo_grammar_builder_new (NULL);
  g_autoptr (GArray) words = g_array_new (FALSE, FALSE, sizeof (GgoWord));
  const GgoAutomaton *automaton;
  gsize size = 0;

  for (; choices != NULL && *choices != NULL && check_source (builder, *choices, &size);
       choices++, size++)
    g_array_append_vals (words, &(GgoWord){ *choices, strlen (*choices) }, 1);
  if (words->len == 0)
    ggo_work_fail (&builder->work, GGO_ERROR_INVALID_ARGUMENT, _ ("There are no choices"));

  automaton = ggo_automata_from_words (&builder->automata, (gpointer) words->data, words->len);
  return ggo_grammar_builder_finish (
      builder, ggo_rule_text (builder, automaton, 0, GGO_UNBOUNDED, GGO_NOTATION_RAW), error);
}

/**
 * ggo_grammar_is_json:
 * @self: a grammar
 *
 * Tells whether the grammar was made from a JSON schema.
 *
 * Returns: whether it was
 *
 * Since: 0.2
 */
gboolean
ggo_grammar_is_json (GgoGrammar *self)
{
  g_return_val_if_fail (GGO_IS_GRAMMAR (self), FALSE);

  return self->is_json;
}

/**
 * ggo_grammar_matches:
 * @self: a grammar
 * @text: a whole text
 * @error: return location for an error
 *
 * Tells whether a reply under this grammar could be @text.
 *
 * This is no validator: JSON with its properties in another order, for one, does not match.
 *
 * Returns: whether it could; %FALSE also on error
 *
 * Since: 0.2
 */
gboolean
ggo_grammar_matches (GgoGrammar *self, const char *text, GError **error)
{
  return ggo_grammar_matches_full (self, text, NULL, error);
}

/**
 * ggo_grammar_matches_full:
 * @self: a grammar
 * @text: a whole text
 * @cancellable: (nullable): stops the matching
 * @error: return location for an error
 *
 * As [method@GGML.Grammar.matches], but can be cancelled.
 *
 * Returns: whether the text matches; %FALSE also on error
 *
 * Since: 0.2
 */
gboolean
ggo_grammar_matches_full (GgoGrammar *self,
                          const char *text,
                          GCancellable *cancellable,
                          GError **error)
{
  g_autoptr (GgoMatcher) matcher = NULL;
  g_autoptr (GError) failure = NULL;

  g_return_val_if_fail (GGO_IS_GRAMMAR (self), FALSE);
  g_return_val_if_fail (text != NULL, FALSE);

  matcher = ggo_matcher_new (self, NULL, GGO_MATCHER_NONE, cancellable, error);
  if (matcher == NULL)
    return FALSE;
  if (ggo_matcher_accept_text (matcher, text, strlen (text), cancellable, &failure))
    return ggo_matcher_may_end (matcher);

  if (!g_error_matches (failure, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT))
    g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

typedef struct
{
  GgoGrammar *grammar; /* the call's source, if it matches */
  GgoGrammarFormat format;
  char *text;
} Call;

static void
call_free (gpointer data)
{
  g_autofree Call *call = data;

  g_free (call->text);
}

static void
start_call (GgoCallSpec *spec,
            GgoGrammarFormat format,
            const char *text,
            GCancellable *cancellable,
            GAsyncReadyCallback callback,
            gpointer user_data)
{
  Call *call = g_new (Call, 1);

  *call = (Call){ spec->source, format, ggo_call_copy_text (text, &spec->no_memory) };
  spec->data = call;
  spec->data_free = call_free;
  spec->size = strlen (text) / 1024;
  ggo_call_start (spec, cancellable, callback, user_data);
}

static gpointer
run_compile (gpointer data, GCancellable *cancellable, GError **error)
{
  Call *call = data;

  return ggo_grammar_compile (call->format, call->text, cancellable, error);
}

/**
 * ggo_grammar_compile_async:
 * @format: how @source is written
 * @source: a schema, a regular expression or rules
 * @cancellable: (nullable): stops the compiling
 * @callback: (scope async): called when the compiling has ended
 * @user_data: data for @callback
 *
 * Starts [func@GGML.Grammar.compile] on another thread.
 *
 * Since: 0.2
 */
void
ggo_grammar_compile_async (GgoGrammarFormat format,
                           const char *source,
                           GCancellable *cancellable,
                           GAsyncReadyCallback callback,
                           gpointer user_data)
{
  GgoCallSpec spec = {
    .source_tag = ggo_grammar_compile_async,
    .func = run_compile,
    .result_free = g_object_unref,
  };

  g_return_if_fail (source != NULL);

  start_call (&spec, format, source, cancellable, callback, user_data);
}

/**
 * ggo_grammar_compile_finish:
 * @result: the result that the callback got
 * @error: return location for an error
 *
 * Finishes [func@GGML.Grammar.compile_async].
 *
 * Returns: (transfer full): the grammar
 *
 * Since: 0.2
 */
GgoGrammar *
ggo_grammar_compile_finish (GAsyncResult *result, GError **error)
{
  return ggo_call_finish (NULL, ggo_grammar_compile_async, result, error);
}

/* A call's result is never NULL, so this gives the answer plus 1. */
static gpointer
run_match (gpointer data, GCancellable *cancellable, GError **error)
{
  Call *call = data;
  GError *failure = NULL;
  gboolean matches = ggo_grammar_matches_full (call->grammar, call->text, cancellable, &failure);

  if (failure == NULL)
    return GINT_TO_POINTER (matches + 1);
  g_propagate_error (error, failure);
  return NULL;
}

/**
 * ggo_grammar_matches_full_async:
 * @self: a grammar
 * @text: a whole text
 * @cancellable: (nullable): stops the matching
 * @callback: (scope async): called when the matching has ended
 * @user_data: data for @callback
 *
 * Starts [method@GGML.Grammar.matches_full] on another thread.
 *
 * Since: 0.2
 */
void
ggo_grammar_matches_full_async (GgoGrammar *self,
                                const char *text,
                                GCancellable *cancellable,
                                GAsyncReadyCallback callback,
                                gpointer user_data)
{
  GgoCallSpec spec = {
    .source = self,
    .source_tag = ggo_grammar_matches_full_async,
    .func = run_match,
  };

  g_return_if_fail (GGO_IS_GRAMMAR (self));
  g_return_if_fail (text != NULL);

  start_call (&spec, 0, text, cancellable, callback, user_data);
}

/**
 * ggo_grammar_matches_full_finish:
 * @self: a grammar
 * @result: the result that the callback got
 * @error: return location for an error
 *
 * Finishes [method@GGML.Grammar.matches_full_async].
 *
 * Returns: whether the text matches; %FALSE also on error
 *
 * Since: 0.2
 */
gboolean
ggo_grammar_matches_full_finish (GgoGrammar *self, GAsyncResult *result, GError **error)
{
  return GPOINTER_TO_INT (ggo_call_finish (self, ggo_grammar_matches_full_async, result, error)) ==
         TRUE + 1;
}
