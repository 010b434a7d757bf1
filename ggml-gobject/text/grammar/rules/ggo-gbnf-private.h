/* Grammars in GBNF, which is llama.cpp's notation. */
#pragma once

#include "ggml-gobject/text/grammar/rules/ggo-rules-private.h"

/* The rule “root” of @source, which is UTF-8. */
GgoRule ggo_rule_gbnf (GgoGrammarBuilder *builder, const char *source);
