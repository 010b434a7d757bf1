/* Notices that a reply has begun to repeat the same tokens for ever. */
#pragma once

#include <glib.h>

/* The longest passage, in tokens, whose repetition is noticed. */
#define GGO_MAX_PERIOD 512

/* Starts as zeros. */
typedef struct
{
  const char *request; /* what the user asked for; NULL in a completion */

  /*< private >*/
  guint matches[GGO_MAX_PERIOD + 1]; /* how many of the latest tokens equal those n before them */
  guint period;                      /* of the repetition under suspicion, or 0 */
  guint allowance;                   /* the most tokens that it may span */
} GgoRepetition;

/* Call it for each new token, which is the last of @tokens. The first @n_prompt are the prompt. */
gboolean ggo_repetition_is_endless (GgoRepetition *self, const GArray *tokens, guint n_prompt);
