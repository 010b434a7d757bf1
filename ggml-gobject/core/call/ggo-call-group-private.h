/* Lets calls do their steps together, where one step for all costs less than one for each.
 *
 * Calls with the same key and priority form groups. A group is a task of the pool: it waits briefly
 * for its members to offer a step, does those steps, and wakes the members. An asynchronous call
 * holds no thread meanwhile. A call without company does its steps itself, at no cost. */
#pragma once

#include <gio/gio.h>

#define GGO_MAX_GROUP_SIZE 16

typedef struct
{
  /* Does the members' @jobs, which come in the same order each time. A cancel of any member cancels
   * it, and it is tried again for the others. After any other failure, each member goes on alone,
   * so that the error reaches whom it concerns. @shared starts as NULL, and is freed whenever a
   * member leaves. */
  gboolean (*run) (gpointer *jobs, guint n_jobs, gpointer *shared, GCancellable *cancellable);
  GDestroyNotify shared_free;
} GgoGroupClass;

typedef enum
{
  GGO_OFFER_DECLINED, /* do the job yourself, and then call ggo_group_member_end_step() */
  GGO_OFFER_PENDING,  /* touch nothing of the job, ggo_call_yield(), and then ask again */
  GGO_OFFER_DONE,
} GgoOfferStatus;

typedef struct GgoGroupMember GgoGroupMember;

/* For the call on this thread, which must free it while no offer is pending. */
GgoGroupMember *
ggo_group_member_new (const GgoGroupClass *klass, gpointer job, GCancellable *cancellable);
void ggo_group_member_free (GgoGroupMember *self);

/* Begins a step. One that is not @shareable is declined, but the member keeps its place. */
GgoOfferStatus
ggo_group_member_offer (GgoGroupMember *self, guint64 key, int priority, gboolean shareable);

/* After GGO_OFFER_PENDING. It never gives that again. */
GgoOfferStatus ggo_group_member_collect (GgoGroupMember *self);
void ggo_group_member_end_step (GgoGroupMember *self);
