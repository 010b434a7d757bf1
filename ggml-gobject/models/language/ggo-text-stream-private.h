/* Turns the bytes of tokens into chunks of valid UTF-8, up to a stop string. */
#pragma once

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
  GgoTextPosition released;
} GgoTextStream;

/* @stops is borrowed, and may be NULL. */
void ggo_text_stream_init (GgoTextStream *self, const char *const *stops);
void ggo_text_stream_clear (GgoTextStream *self);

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
