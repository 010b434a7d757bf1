#pragma once

#include "ggml-gobject/core/call/ggo-queue-private.h"

/* Gives up a call's turn, and starts the asynchronous calls that waited for it. */
void ggo_call_end_turn (GgoTicket *ticket);
