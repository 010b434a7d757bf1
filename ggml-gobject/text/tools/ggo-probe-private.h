/* Learns how a model writes by having its template render made-up conversations. */
#pragma once

#include "ggml-gobject/text/template/ggo-chat-template.h"
#include "ggml-gobject/text/tools/ggo-marked-text-private.h"

/* Each conversation starts with this message of a user. */
#define GGO_PROBE_QUESTION "probe_question"

typedef struct
{
  GgoChatTemplate *template;
  GgoTokenizer *tokenizer;
  GCancellable *cancellable;

  /* The first failure that says nothing about the template, such as a cancel. After it, nothing is
   * rendered, and what was learned is not to be kept. */
  GError *error;
} GgoProbe;

/* These take messages as a JSON list without its brackets, and give marked text, or NULL if the
 * template refuses them. The first gives all of it. The second puts the question first, and gives
 * what follows that. */
char *ggo_probe_render (GgoProbe *self, const char *messages, const char *variables);
char *ggo_probe_render_reply (GgoProbe *self, const char *messages, const char *variables);

/* These never give NULL. */
char *ggo_probe_mark (GgoProbe *self, const char *text);
char **ggo_probe_mark_all (GgoProbe *self, const char *const *texts);

/* Whether the template's source spells @text. */
gboolean ggo_probe_mentions (GgoProbe *self, const char *text);
gboolean ggo_probe_has_token (GgoProbe *self, const char *spelling);

/* Whether the model writes OpenAI's Harmony format, whose messages have headers. */
gboolean ggo_probe_is_harmony (GgoProbe *self);

/* Muse's format. */
gboolean ggo_probe_is_atem (GgoProbe *self);

/* What @learn gives for @template, which keeps it from then on under @key. */
gconstpointer ggo_probe_once (GgoChatTemplate *template,
                              GQuark key,
                              gpointer (*learn) (GgoProbe *probe),
                              GDestroyNotify destroy,
                              GCancellable *cancellable,
                              GError **error);
