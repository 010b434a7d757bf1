/* Gets work from any thread onto a main context. It always attaches a source, since
 * g_main_context_invoke() runs the function on the spot when nobody owns the context. */
#pragma once

#include <gio/gio.h>

typedef void (*GgoMainContextFunc) (gpointer data);

/* Functions that one thread sends are called in that order. */
void ggo_main_context_send (GMainContext *context, GgoMainContextFunc func, gpointer data);

/* Sends @func and waits for it. Once @give_up is true of @data and ggo_main_context_wake() is called,
 * returns without it, unless @func has begun. */
void ggo_main_context_call (GMainContext *context,
                            GgoMainContextFunc func,
                            gpointer data,
                            gboolean (*give_up) (gpointer data));
void ggo_main_context_wake (void);
