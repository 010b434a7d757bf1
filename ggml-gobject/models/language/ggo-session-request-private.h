/* What the calls of a session do. Each function describes one call, and copies its arguments. */
#pragma once

#include "ggml-gobject/core/call/ggo-call-private.h"
#include "ggml-gobject/models/language/ggo-session.h"

GgoCallSpec ggo_session_request_send (GgoSession *self,
                                      gpointer source_tag,
                                      const char *message,
                                      GgoGenerateOptions *options);
GgoCallSpec ggo_session_request_send_message (GgoSession *self,
                                              gpointer source_tag,
                                              GgoChatMessage *message,
                                              GgoGenerateOptions *options);
GgoCallSpec ggo_session_request_generate (GgoSession *self,
                                          gpointer source_tag,
                                          const char *prompt,
                                          GgoGenerateOptions *options);
GgoCallSpec
ggo_session_request_respond (GgoSession *self, gpointer source_tag, GgoGenerateOptions *options);
GgoCallSpec ggo_session_request_generate_from_tokens (GgoSession *self,
                                                      gpointer source_tag,
                                                      const gint32 *tokens,
                                                      gsize n_tokens,
                                                      GgoGenerateOptions *options);
GgoCallSpec ggo_session_request_evaluate (GgoSession *self,
                                          gpointer source_tag,
                                          const gint32 *tokens,
                                          gsize n_tokens);
GgoCallSpec ggo_session_request_plan (GgoSession *self, gpointer source_tag, int n_tokens);
