#pragma once

#include "ggml-gobject/core/plan/ggo-compute-graph.h"
#include "ggml-gobject/core/plan/ggo-plan-step.h"

G_BEGIN_DECLS

/**
 * GgoAbortFunc: (skip)
 * @user_data: the data that was given with the function
 *
 * Decides whether a call ends now. All threads of a run poll it between tiles, so it must be
 * quick and thread-safe.
 *
 * Returns: %TRUE to end the call with %G_IO_ERROR_CANCELLED
 */
typedef gboolean (*GgoAbortFunc) (gpointer user_data);

/**
 * GgoJobFunc: (skip)
 * @job_data: the data that was given with the function
 *
 * One thread's share of a run.
 */
typedef void (*GgoJobFunc) (gpointer job_data);

/**
 * GgoExecutorStartFunc: (skip)
 * @job: the function to call
 * @job_data: its argument
 * @user_data: the data that was given with the function
 *
 * Has some thread call @job exactly once, now or later.
 */
typedef void (*GgoExecutorStartFunc) (GgoJobFunc job, gpointer job_data, gpointer user_data);

/**
 * GgoExecutorWaitFunc: (skip)
 * @user_data: the data that was given with the function
 *
 * Returns once all the jobs that were started have returned.
 */
typedef void (*GgoExecutorWaitFunc) (gpointer user_data);

#define GGO_TYPE_COMPUTE_PLAN (ggo_compute_plan_get_type ())

GGO_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (GgoComputePlan, ggo_compute_plan, GGO, COMPUTE_PLAN, GObject)

GGO_AVAILABLE_IN_ALL
GgoComputePlan *ggo_compute_plan_new (GgoComputeGraph *graph);
GGO_AVAILABLE_IN_ALL
GgoComputeGraph *ggo_compute_plan_get_graph (GgoComputePlan *self);
GGO_AVAILABLE_IN_ALL
guint64 ggo_compute_plan_get_arena_size (GgoComputePlan *self);
GGO_AVAILABLE_IN_ALL
void ggo_compute_plan_release (GgoComputePlan *self);

GGO_AVAILABLE_IN_ALL
int ggo_compute_plan_get_n_threads (GgoComputePlan *self);
GGO_AVAILABLE_IN_ALL
void ggo_compute_plan_set_n_threads (GgoComputePlan *self, int n_threads);
GGO_AVAILABLE_IN_ALL
int ggo_compute_plan_get_priority (GgoComputePlan *self);
GGO_AVAILABLE_IN_ALL
void ggo_compute_plan_set_priority (GgoComputePlan *self, int priority);
GGO_AVAILABLE_IN_ALL
gboolean ggo_compute_plan_get_profiling (GgoComputePlan *self);
GGO_AVAILABLE_IN_ALL
void ggo_compute_plan_set_profiling (GgoComputePlan *self, gboolean profiling);
GGO_AVAILABLE_IN_ALL
gboolean ggo_compute_plan_get_fusion (GgoComputePlan *self);
GGO_AVAILABLE_IN_ALL
void ggo_compute_plan_set_fusion (GgoComputePlan *self, gboolean fusion);
GGO_AVAILABLE_IN_ALL
gboolean ggo_compute_plan_get_folding (GgoComputePlan *self);
GGO_AVAILABLE_IN_ALL
void ggo_compute_plan_set_folding (GgoComputePlan *self, gboolean folding);
GGO_AVAILABLE_IN_ALL
char **ggo_compute_plan_dup_backends (GgoComputePlan *self);
GGO_AVAILABLE_IN_ALL
void ggo_compute_plan_set_backends (GgoComputePlan *self, const char *const *backends);

GGO_AVAILABLE_IN_ALL
void ggo_compute_plan_observe (GgoComputePlan *self, const char *glob);
GGO_AVAILABLE_IN_ALL
void ggo_compute_plan_unobserve (GgoComputePlan *self, const char *glob);
GGO_AVAILABLE_IN_ALL
void ggo_compute_plan_stop (GgoComputePlan *self);

GGO_AVAILABLE_IN_ALL
void ggo_compute_plan_set_abort_func (GgoComputePlan *self,
                                      GgoAbortFunc func,
                                      gpointer user_data,
                                      GDestroyNotify destroy);
GGO_AVAILABLE_IN_ALL
void ggo_compute_plan_set_executor (GgoComputePlan *self,
                                    GgoExecutorStartFunc start,
                                    GgoExecutorWaitFunc wait,
                                    gpointer user_data,
                                    GDestroyNotify destroy);
GGO_AVAILABLE_IN_ALL
void ggo_compute_plan_unset_executor (GgoComputePlan *self);

GGO_AVAILABLE_IN_ALL
gboolean ggo_compute_plan_prepare (GgoComputePlan *self, GCancellable *cancellable, GError **error);
GGO_AVAILABLE_IN_ALL
void ggo_compute_plan_prepare_async (GgoComputePlan *self,
                                     GCancellable *cancellable,
                                     GAsyncReadyCallback callback,
                                     gpointer user_data);
GGO_AVAILABLE_IN_ALL
gboolean
ggo_compute_plan_prepare_finish (GgoComputePlan *self, GAsyncResult *result, GError **error);

GGO_AVAILABLE_IN_ALL
GPtrArray *ggo_compute_plan_compute (GgoComputePlan *self,
                                     GHashTable *inputs,
                                     GCancellable *cancellable,
                                     GError **error);
GGO_AVAILABLE_IN_ALL
void ggo_compute_plan_compute_async (GgoComputePlan *self,
                                     GHashTable *inputs,
                                     GCancellable *cancellable,
                                     GAsyncReadyCallback callback,
                                     gpointer user_data);
GGO_AVAILABLE_IN_ALL
GPtrArray *
ggo_compute_plan_compute_finish (GgoComputePlan *self, GAsyncResult *result, GError **error);

GGO_AVAILABLE_IN_ALL
char *ggo_compute_plan_explain (GgoComputePlan *self, GError **error);
GGO_AVAILABLE_IN_ALL
char *
ggo_compute_plan_explain_full (GgoComputePlan *self, GCancellable *cancellable, GError **error);
GGO_AVAILABLE_IN_ALL
void ggo_compute_plan_explain_full_async (GgoComputePlan *self,
                                          GCancellable *cancellable,
                                          GAsyncReadyCallback callback,
                                          gpointer user_data);
GGO_AVAILABLE_IN_ALL
char *
ggo_compute_plan_explain_full_finish (GgoComputePlan *self, GAsyncResult *result, GError **error);
GGO_AVAILABLE_IN_ALL
GPtrArray *
ggo_compute_plan_list_steps (GgoComputePlan *self, GCancellable *cancellable, GError **error);
GGO_AVAILABLE_IN_ALL
void ggo_compute_plan_list_steps_async (GgoComputePlan *self,
                                        GCancellable *cancellable,
                                        GAsyncReadyCallback callback,
                                        gpointer user_data);
GGO_AVAILABLE_IN_ALL
GPtrArray *
ggo_compute_plan_list_steps_finish (GgoComputePlan *self, GAsyncResult *result, GError **error);
GGO_AVAILABLE_IN_ALL
gint64 ggo_compute_plan_count_computed_nodes (GgoComputePlan *self,
                                              const char *backend,
                                              GCancellable *cancellable,
                                              GError **error);

G_END_DECLS
