/* Puts a grammar together from parts, such as a model's way to call a tool. The parts are in the two
 * headers below. */
#pragma once

#include "ggml-gobject/text/grammar/ggo-grammar.h"
#include "ggml-gobject/text/grammar/rules/ggo-rules-private.h"
#include "ggml-gobject/text/grammar/schema/ggo-schema-private.h"

/* Fails also if nothing can match @root. Only freeing may follow. */
GgoGrammar *ggo_grammar_builder_finish (GgoGrammarBuilder *self, GgoRule root, GError **error);

/* The whole of another grammar. */
GgoRule ggo_rule_grammar (GgoGrammarBuilder *builder, GgoGrammar *grammar);

/* Borrowed. Fails for a grammar that was made without a constructor. */
GgoRules *ggo_grammar_get_rules (GgoGrammar *self, GError **error);
