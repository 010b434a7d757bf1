/* The places at which a text may be cut, in any script. */
#pragma once

#include "ggml-gobject/text/tokenizer/stages/ggo-work-private.h"

/* What ends at a boundary. The later, the better it is to cut there. */
typedef enum
{
  GGO_BOUNDARY_GRAPHEME,
  GGO_BOUNDARY_WORD,
  GGO_BOUNDARY_CLAUSE,
  GGO_BOUNDARY_LINE,
  GGO_BOUNDARY_FULL_STOP, /* with a small letter after it, so it may end an abbreviation */
  GGO_BOUNDARY_SENTENCE,
  GGO_BOUNDARY_PARAGRAPH, /* or the text */
  GGO_N_BOUNDARY_KINDS,
} GgoBoundaryKind;

/* White space belongs to neither side. */
typedef struct
{
  GgoBoundaryKind kind;
  const char *end, *next; /* of what is before it, and the start of what follows */
} GgoBoundary;

/* The first boundary after @from, which is no white space, in the text from @start up to @end. If
 * that is past @limit, only so much is right about the result. */
GgoBoundary ggo_boundary_find (const char *start,
                               const char *from,
                               const char *limit,
                               const char *end,
                               GgoWork *work);
