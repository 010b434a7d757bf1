/* A parsed regular expression. */
#pragma once

#include "ggml-gobject/text/grammar/regex/ggo-regex-private.h"

typedef enum
{
  GGO_REGEX_SET,
  GGO_REGEX_SEQUENCE,
  GGO_REGEX_CHOICE,
  GGO_REGEX_REPEAT,
  GGO_REGEX_START,
  GGO_REGEX_END,
  GGO_REGEX_IF, /* lookahead */
  GGO_REGEX_UNLESS,
} GgoRegexKind;

typedef struct _GgoRegexNode GgoRegexNode;

struct _GgoRegexNode
{
  GgoRegexKind kind;
  GArray *set;
  guint32 min, max;
  GgoRegexNode *last_child, *previous; /* the automaton is built from the end */
};

/* Returns the root, a choice of sequences. @nodes, which is made here, owns it. */
GgoRegexNode *ggo_regex_parse (const char *pattern, gsize length, GPtrArray **nodes, GgoWork *work);
