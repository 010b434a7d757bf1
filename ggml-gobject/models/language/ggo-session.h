#pragma once

#include "ggml-gobject/core/plan/ggo-compute-plan.h"
#include "ggml-gobject/models/language/ggo-language-model.h"
#include "ggml-gobject/text/tools/ggo-tool-call.h"
#include "ggml-gobject/text/tools/ggo-tool.h"

G_BEGIN_DECLS

#define GGO_TYPE_SESSION (ggo_session_get_type ())

GGO_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (GgoSession, ggo_session, GGO, SESSION, GObject)

GGO_AVAILABLE_IN_ALL
GgoSession *ggo_session_new (GgoLanguageModel *model);

GGO_AVAILABLE_IN_ALL
GgoReply *ggo_session_send (GgoSession *self,
                            const char *message,
                            GgoGenerateOptions *options,
                            GCancellable *cancellable,
                            GError **error);

GGO_AVAILABLE_IN_ALL
void ggo_session_send_async (GgoSession *self,
                             const char *message,
                             GgoGenerateOptions *options,
                             GCancellable *cancellable,
                             GAsyncReadyCallback callback,
                             gpointer user_data);

GGO_AVAILABLE_IN_ALL
GgoReply *ggo_session_send_finish (GgoSession *self, GAsyncResult *result, GError **error);

GGO_AVAILABLE_IN_0_2
GgoReply *ggo_session_send_message (GgoSession *self,
                                    GgoChatMessage *message,
                                    GgoGenerateOptions *options,
                                    GCancellable *cancellable,
                                    GError **error);

GGO_AVAILABLE_IN_0_2
void ggo_session_send_message_async (GgoSession *self,
                                     GgoChatMessage *message,
                                     GgoGenerateOptions *options,
                                     GCancellable *cancellable,
                                     GAsyncReadyCallback callback,
                                     gpointer user_data);

GGO_AVAILABLE_IN_0_2
GgoReply *ggo_session_send_message_finish (GgoSession *self, GAsyncResult *result, GError **error);

GGO_AVAILABLE_IN_0_2
GgoReply *ggo_session_respond (GgoSession *self,
                               GgoGenerateOptions *options,
                               GCancellable *cancellable,
                               GError **error);

GGO_AVAILABLE_IN_0_2
void ggo_session_respond_async (GgoSession *self,
                                GgoGenerateOptions *options,
                                GCancellable *cancellable,
                                GAsyncReadyCallback callback,
                                gpointer user_data);

GGO_AVAILABLE_IN_0_2
GgoReply *ggo_session_respond_finish (GgoSession *self, GAsyncResult *result, GError **error);

GGO_AVAILABLE_IN_ALL
GgoReply *ggo_session_generate (GgoSession *self,
                                const char *prompt,
                                GgoGenerateOptions *options,
                                GCancellable *cancellable,
                                GError **error);

GGO_AVAILABLE_IN_ALL
void ggo_session_generate_async (GgoSession *self,
                                 const char *prompt,
                                 GgoGenerateOptions *options,
                                 GCancellable *cancellable,
                                 GAsyncReadyCallback callback,
                                 gpointer user_data);

GGO_AVAILABLE_IN_ALL
GgoReply *ggo_session_generate_finish (GgoSession *self, GAsyncResult *result, GError **error);

GGO_AVAILABLE_IN_0_2
GgoReply *ggo_session_generate_from_tokens (GgoSession *self,
                                            const gint32 *tokens,
                                            gsize n_tokens,
                                            GgoGenerateOptions *options,
                                            GCancellable *cancellable,
                                            GError **error);

GGO_AVAILABLE_IN_0_2
void ggo_session_generate_from_tokens_async (GgoSession *self,
                                             const gint32 *tokens,
                                             gsize n_tokens,
                                             GgoGenerateOptions *options,
                                             GCancellable *cancellable,
                                             GAsyncReadyCallback callback,
                                             gpointer user_data);

GGO_AVAILABLE_IN_0_2
GgoReply *
ggo_session_generate_from_tokens_finish (GgoSession *self, GAsyncResult *result, GError **error);

GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_session_evaluate (GgoSession *self,
                                 const gint32 *tokens,
                                 gsize n_tokens,
                                 GCancellable *cancellable,
                                 GError **error);

GGO_AVAILABLE_IN_ALL
void ggo_session_evaluate_async (GgoSession *self,
                                 const gint32 *tokens,
                                 gsize n_tokens,
                                 GCancellable *cancellable,
                                 GAsyncReadyCallback callback,
                                 gpointer user_data);

GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_session_evaluate_finish (GgoSession *self, GAsyncResult *result, GError **error);

GGO_AVAILABLE_IN_ALL
GgoComputePlan *ggo_session_prepare_plan (GgoSession *self,
                                          int n_tokens,
                                          GCancellable *cancellable,
                                          GError **error);

GGO_AVAILABLE_IN_ALL
void ggo_session_prepare_plan_async (GgoSession *self,
                                     int n_tokens,
                                     GCancellable *cancellable,
                                     GAsyncReadyCallback callback,
                                     gpointer user_data);

GGO_AVAILABLE_IN_ALL
GgoComputePlan *
ggo_session_prepare_plan_finish (GgoSession *self, GAsyncResult *result, GError **error);

GGO_AVAILABLE_IN_ALL
GgoReply *ggo_session_dup_last_reply (GgoSession *self);

GGO_AVAILABLE_IN_ALL
GPtrArray *ggo_session_get_messages (GgoSession *self);

GGO_AVAILABLE_IN_ALL
gboolean ggo_session_set_messages (GgoSession *self,
                                   GgoChatMessage **messages,
                                   gsize n_messages,
                                   GError **error);

GGO_AVAILABLE_IN_0_2
GPtrArray *ggo_session_get_tools (GgoSession *self);

GGO_AVAILABLE_IN_0_2
gboolean ggo_session_set_tools (GgoSession *self, GgoTool **tools, gsize n_tools, GError **error);

GGO_AVAILABLE_IN_0_2
gboolean ggo_session_add_tool_result (GgoSession *self,
                                      GgoToolCall *call,
                                      const char *result,
                                      GError **error);

GGO_AVAILABLE_IN_ALL
void ggo_session_release (GgoSession *self);

G_END_DECLS
