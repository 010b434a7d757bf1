/* The cores that the process may use, and which of them a thread is on. */
#pragma once

/* Negative if the system does not tell. */
int gge_get_core (void);

/* From now on the calling thread gets little time where other threads want it. This cannot be
 * undone, and threads that it starts inherit it. */
void gge_step_back (void);

/* Moves the calling thread if it is on @core, without pinning it anywhere. Linux tends to wake
 * a thread on its waker's core, above all in a virtual machine, and takes milliseconds to see
 * that another is idle. */
void gge_leave_core (int core);
