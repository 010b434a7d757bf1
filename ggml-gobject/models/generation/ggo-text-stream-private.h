/* Turns the bytes of tokens into chunks of valid UTF-8, up to a stop string. */
#pragma once

#include "ggml-gobject/text/grammar/ggo-grammar.h"
#include "ggml-gobject/text/template/ggo-chat-message-private.h"

typedef struct
{
  gsize offset;  /* in the text */
  guint control; /* the index of the next control token */
} GgoTextPosition;

typedef struct
{
  GString *text;
  GArray *controls; /* of GgoControlToken */
  gboolean stopped; /* it met a stop string, which is in neither of these */

  /*< private >*/
  GPtrArray *hidden; /* for each control token, its spelling if the text lacks that, or "" */
  GString *incomplete;
  const char *const *stops;
  gsize stops_start;
  GgoGrammar *grammar;
  GgoTextPosition released;
} GgoTextStream;

void ggo_text_stream_init (GgoTextStream *self);
void ggo_text_stream_clear (GgoTextStream *self);

/* A stop string counts from the byte @start on, and only if the text before it fits @grammar. Both
 * pointers are borrowed, and may be NULL. */
void ggo_text_stream_set_stops (GgoTextStream *self,
                                const char *const *stops,
                                gsize start,
                                GgoGrammar *grammar);

/* Leaves the first @length bytes of the text out of the chunks. */
void ggo_text_stream_skip (GgoTextStream *self, gsize length);

/* What is no character, and NUL, become U+FFFD. */
void ggo_text_stream_add_bytes (GgoTextStream *self, const char *bytes, gsize length);

/* A token that is @hidden adds no text, but stop strings match its spelling. */
void ggo_text_stream_add_control (GgoTextStream *self,
                                  gint32 id,
                                  const char *spelling,
                                  gsize length,
                                  gboolean hidden);

/* Returns the text that has become certain, or NULL if there is none. With @last, that is all
 * the rest. */
char *ggo_text_stream_take_chunk (GgoTextStream *self, gboolean last);
