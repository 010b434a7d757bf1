/* Keeps fork() from copying a thread's work half done.
 *
 * A thread that may hold a lock, ours or another library's, marks itself busy. fork() waits until
 * every busy thread has come to a checkpoint, where it stays until the child is made. That wait is
 * bounded, since a busy thread may be waiting for the one that forks.
 *
 * Other handlers for pthread_atfork() must be registered at load time. They then take their locks
 * after this wait. */
#pragma once

#include <stdbool.h>

/* At these two the thread must hold no lock, except inside a section. The first returns the
 * previous state. */
bool gge_fork_set_busy (bool busy);
void gge_fork_checkpoint (void);

/* Within a section the thread is busy throughout, and passes its checkpoints. Sections nest. */
void gge_fork_enter_section (void);
void gge_fork_leave_section (void);
