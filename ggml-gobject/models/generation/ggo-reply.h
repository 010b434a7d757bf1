#pragma once

#include "ggml-gobject/text/tools/ggo-tool-call.h"

G_BEGIN_DECLS

/**
 * GgoFinishReason:
 * @GGO_FINISH_REASON_NONE: nothing was generated
 * @GGO_FINISH_REASON_END_TOKEN: the model ended its turn
 * @GGO_FINISH_REASON_STOP_STRING: the text reached one of [property@GGML.GenerateOptions:stop]
 * @GGO_FINISH_REASON_MAX_TOKENS: it reached [property@GGML.GenerateOptions:max-tokens], or the
 *   limit that the model's files set
 * @GGO_FINISH_REASON_CONTEXT_FULL: the context has no room for another token
 * @GGO_FINISH_REASON_CANCELLED: the call was cancelled
 * @GGO_FINISH_REASON_FAILED: the call ended with another error
 *
 * Why a reply ends where it does.
 */
/**
 * GGO_FINISH_REASON_REPETITION:
 *
 * The model had begun to repeat itself for ever.
 *
 * Since: 0.2
 */
typedef enum
{
  GGO_FINISH_REASON_NONE,
  GGO_FINISH_REASON_END_TOKEN,
  GGO_FINISH_REASON_STOP_STRING,
  GGO_FINISH_REASON_MAX_TOKENS,
  GGO_FINISH_REASON_CONTEXT_FULL,
  GGO_FINISH_REASON_CANCELLED,
  GGO_FINISH_REASON_FAILED,
  GGO_FINISH_REASON_REPETITION,
} GgoFinishReason;

#define GGO_TYPE_REPLY (ggo_reply_get_type ())

GGO_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (GgoReply, ggo_reply, GGO, REPLY, GObject)

GGO_AVAILABLE_IN_ALL
const char *ggo_reply_get_text (GgoReply *self);

GGO_AVAILABLE_IN_0_2
const char *ggo_reply_get_reasoning (GgoReply *self);

GGO_AVAILABLE_IN_0_2
GPtrArray *ggo_reply_get_tool_calls (GgoReply *self);

GGO_AVAILABLE_IN_0_2
const char *ggo_reply_get_json (GgoReply *self, GError **error);

GGO_AVAILABLE_IN_0_2
GArray *ggo_reply_get_log_probabilities (GgoReply *self);
GGO_AVAILABLE_IN_0_2
GArray *ggo_reply_get_top_tokens (GgoReply *self, int index, GError **error);
GGO_AVAILABLE_IN_0_2
GArray *ggo_reply_get_top_log_probabilities (GgoReply *self, int index, GError **error);

GGO_AVAILABLE_IN_ALL
GgoFinishReason ggo_reply_get_finish_reason (GgoReply *self);

GGO_AVAILABLE_IN_ALL
const gint32 *ggo_reply_get_tokens (GgoReply *self, gsize *n_tokens);
GGO_AVAILABLE_IN_ALL
int ggo_reply_get_n_prompt_tokens (GgoReply *self);
GGO_AVAILABLE_IN_ALL
int ggo_reply_get_n_reused_tokens (GgoReply *self);
GGO_AVAILABLE_IN_ALL
int ggo_reply_get_n_generated_tokens (GgoReply *self);
GGO_AVAILABLE_IN_0_2
int ggo_reply_get_n_dropped_turns (GgoReply *self);
GGO_AVAILABLE_IN_0_2
int ggo_reply_get_n_guessed_tokens (GgoReply *self);
GGO_AVAILABLE_IN_ALL
double ggo_reply_get_prompt_seconds (GgoReply *self);
GGO_AVAILABLE_IN_ALL
double ggo_reply_get_generate_seconds (GgoReply *self);

G_END_DECLS
