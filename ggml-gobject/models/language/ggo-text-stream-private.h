/* Turns the bytes of tokens into chunks of valid UTF-8, up to a stop string. */
#pragma once

#include <glib.h>

typedef struct
{
  GString *text;
  gboolean stopped; /* it met a stop string, which is not part of the text */

  /*< private >*/
  GString *incomplete;
  const char *const *stops;
  gsize n_released;
} GgoTextStream;

/* @stops is borrowed, and may be NULL. */
void ggo_text_stream_init (GgoTextStream *self, const char *const *stops);
void ggo_text_stream_clear (GgoTextStream *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GgoTextStream, ggo_text_stream_clear)

/* Returns the text that has become certain, or NULL if there is none. With @last, that is all
 * the rest. What is no character, and NUL, become U+FFFD. */
char *ggo_text_stream_push (GgoTextStream *self, const char *bytes, gsize length, gboolean last);
