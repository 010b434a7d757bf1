/* One lock for the engine's small shared tables. It is held for moments, never around a
 * callback, and is free in the child after fork(). */
#pragma once

void gge_lock (void);
void gge_unlock (void);
