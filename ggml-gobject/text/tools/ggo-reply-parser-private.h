/* Splits the marked text of a reply into reasoning, answer and calls as it grows. The pieces do not
 * depend on how the text arrives, since what might be the start of a marker is held back. */
#pragma once

#include "ggml-gobject/text/tools/ggo-call-format-private.h"
#include "ggml-gobject/text/tools/ggo-reasoning-format-private.h"

typedef enum
{
  GGO_PART_OPENING, /* before or between the others, where any of them may start */
  GGO_PART_REASONING,
  GGO_PART_ANSWER,
  GGO_PART_CALLS, /* these last to the end, and give no pieces */
} GgoPart;

typedef struct
{
  GgoPart part;
  gsize start, length; /* one control token, or text */
} GgoPiece;

/* A plain value: to look ahead, use a copy. */
typedef struct
{
  const GArray *markers; /* from ggo_markers_new() */

  /* If not NULL, white space may belong to the answer, and no more than this is left out before
   * one that follows reasoning. */
  const char *gap;

  GgoPart part;
  gsize position;      /* in the calls, it stays at their start */
  gsize opening_start; /* of the last opening; above 0 if a part was closed before it */
  gboolean trims;      /* whether white space at @position is left out */
} GgoReplyParser;

/* @reasoning and @calls may be NULL. An answer that @is_held to a grammar has no markers in it. */
GArray *ggo_markers_new (const GgoReasoningFormat *reasoning,
                         const GgoCallFormat *calls,
                         const GPtrArray *tools,
                         gboolean is_held);

/* Gives the next piece of @text, if one is certain. If the text @is_complete, nothing is held back. */
gboolean ggo_reply_parser_next (GgoReplyParser *self,
                                const char *text,
                                gboolean is_complete,
                                GgoPiece *piece);
