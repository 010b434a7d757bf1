/* What was said in a session and shown, as the metadata and first tensors of its file.
 * docs/saving.md has the format. */
#pragma once

#include "ggml-gobject/formats/table/ggo-weight-table-private.h"
#include "ggml-gobject/formats/weights/ggo-weight-writer.h"

typedef struct
{
  char *system_prompt; /* or NULL */
  GPtrArray *messages;
  GPtrArray *tools;
  guint context_length; /* 0 for the model's */
  guint n_dropped_turns;
  gboolean drop_old_turns;
  guint max_image_tokens;
} GgoConversation;

void ggo_conversation_clear (GgoConversation *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GgoConversation, ggo_conversation_clear)

gboolean ggo_conversation_write (const GgoConversation *self,
                                 GgoWeightWriter *writer,
                                 GCancellable *cancellable,
                                 GError **error);

/* Fills @self, which is all zeros. */
gboolean ggo_conversation_read (GgoConversation *self,
                                GgoWeightTable *table,
                                GCancellable *cancellable,
                                GError **error);
