/* The words that a model wants around a text or a pair, as its chat template writes them. */
#pragma once

#include "ggml-gobject/models/encoder/ggo-encoder-config-private.h"
#include "ggml-gobject/text/template/ggo-chat-template.h"

/* All zeros is an empty one. */
typedef struct
{
  int n_texts;
  char *parts[3]; /* before each text, and after the last */
  gboolean trims; /* white space at the ends of each text is dropped */
} GgoFrame;

/* The @prompt, if it is not empty, is a system message. */
gboolean ggo_frame_init_from_template (GgoFrame *self,
                                       GgoChatTemplate *template,
                                       GgoMessages messages,
                                       const char *prompt,
                                       int n_texts,
                                       GCancellable *cancellable,
                                       GError **error);

/* For a pair. The @prompt, if it is not empty, replaces the instruction in @format. */
gboolean
ggo_frame_init_from_format (GgoFrame *self, const char *format, const char *prompt, GError **error);

void ggo_frame_clear (GgoFrame *self);
