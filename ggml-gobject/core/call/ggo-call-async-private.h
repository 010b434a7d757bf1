#pragma once

#include "ggml-gobject/core/call/ggo-queue-private.h"

/* Gives up a call's turn, and starts the asynchronous calls that waited for it. */
void ggo_call_end_turn (GgoTicket *ticket);

typedef struct GgoCallWaker GgoCallWaker;

/* When the asynchronous call on this thread next yields, it sleeps until it is cancelled or the
 * result is given to ggo_call_wake(), which takes it over. Gives NULL for a blocking call. */
GgoCallWaker *ggo_call_suspend (void);
void ggo_call_wake (GgoCallWaker *waker);
