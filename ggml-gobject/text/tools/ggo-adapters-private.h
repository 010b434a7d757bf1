/* Jinja that runs before a model's template, and rewrites the conversation into one that the
 * template can render. As Jinja, it keeps the caller's text apart from control tokens. */
#pragma once

#include "ggml-gobject/text/template/ggo-chat-template.h"

typedef enum
{
  /* For a template that takes no text beside calls: that text joins the reasoning. */
  GGO_ADAPT_NO_TEXT_WITH_CALLS = 1 << 0,
  /* For one that takes a single call a message: each gets its own, before its result. */
  GGO_ADAPT_SINGLE_CALLS = 1 << 1,

  /* For one that does not write calls: they become content, in one of these forms. */
  GGO_ADAPT_WRITE_PYTHON = 1 << 2,
  GGO_ADAPT_WRITE_LIST = 1 << 3,
  GGO_ADAPT_WRITE_TAGS = 1 << 4,

  /* For one that knows nothing of tools: results become a user's message, and instructions for
   * GGO_ADAPT_WRITE_TAGS join the system message, or else the first. */
  GGO_ADAPT_INSTRUCT = 1 << 5,
  GGO_ADAPT_NO_SYSTEM = 1 << 6,

  /* For one that wants an answer between calls or results and the user's next message, which a
   * stopped reply does not leave: it gets a blank one. */
  GGO_ADAPT_END_TURNS = 1 << 7,
} GgoAdapters;

/* The result also finds reasoning under any of its usual names. */
GgoChatTemplate *
ggo_adapt_template (GgoChatTemplate *template, GgoAdapters adapters, GError **error);
