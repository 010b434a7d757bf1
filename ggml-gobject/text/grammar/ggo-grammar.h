#pragma once

#include "ggml-gobject/core/base/ggo-macros.h"

#include <gio/gio.h>

G_BEGIN_DECLS

/**
 * GgoGrammarFormat:
 * @GGO_GRAMMAR_FORMAT_JSON_SCHEMA: a JSON schema, as JSON text
 * @GGO_GRAMMAR_FORMAT_REGEX: a regular expression that the whole text must match
 * @GGO_GRAMMAR_FORMAT_GBNF: rules in llama.cpp's notation, of which `root` is the whole text
 *
 * How the source of a [class@GGML.Grammar] is written.
 *
 * Since: 0.2
 */
typedef enum
{
  GGO_GRAMMAR_FORMAT_JSON_SCHEMA = 1,
  GGO_GRAMMAR_FORMAT_REGEX,
  GGO_GRAMMAR_FORMAT_GBNF,
} GgoGrammarFormat;

#define GGO_TYPE_GRAMMAR (ggo_grammar_get_type ())

GGO_AVAILABLE_IN_0_2
G_DECLARE_FINAL_TYPE (GgoGrammar, ggo_grammar, GGO, GRAMMAR, GObject)

GGO_AVAILABLE_IN_0_2
GgoGrammar *ggo_grammar_new_from_json_schema (const char *schema, GError **error);

GGO_AVAILABLE_IN_0_2
GgoGrammar *ggo_grammar_new_from_regex (const char *pattern, GError **error);

GGO_AVAILABLE_IN_0_2
GgoGrammar *ggo_grammar_new_from_gbnf (const char *rules, GError **error);

GGO_AVAILABLE_IN_0_2
GgoGrammar *ggo_grammar_new_from_choices (const char *const *choices, GError **error);

GGO_AVAILABLE_IN_0_2
GgoGrammar *ggo_grammar_compile (GgoGrammarFormat format,
                                 const char *source,
                                 GCancellable *cancellable,
                                 GError **error);

GGO_AVAILABLE_IN_0_2
void ggo_grammar_compile_async (GgoGrammarFormat format,
                                const char *source,
                                GCancellable *cancellable,
                                GAsyncReadyCallback callback,
                                gpointer user_data);

GGO_AVAILABLE_IN_0_2
GgoGrammar *ggo_grammar_compile_finish (GAsyncResult *result, GError **error);

GGO_AVAILABLE_IN_0_2
gboolean ggo_grammar_is_json (GgoGrammar *self);

GGO_AVAILABLE_IN_0_2
gboolean ggo_grammar_matches (GgoGrammar *self, const char *text, GError **error);

GGO_AVAILABLE_IN_0_2
gboolean ggo_grammar_matches_full (GgoGrammar *self,
                                   const char *text,
                                   GCancellable *cancellable,
                                   GError **error);

GGO_AVAILABLE_IN_0_2
void ggo_grammar_matches_full_async (GgoGrammar *self,
                                     const char *text,
                                     GCancellable *cancellable,
                                     GAsyncReadyCallback callback,
                                     gpointer user_data);

GGO_AVAILABLE_IN_0_2
gboolean ggo_grammar_matches_full_finish (GgoGrammar *self, GAsyncResult *result, GError **error);

G_END_DECLS
