/* The limits that Linux sets on the process, as /proc and /sys tell them. */
#pragma once

#include <stdint.h>

/* Calls @visit with the folder of the process's control group for @controller, such as "cpu",
 * and with that of each group above it, whose limits hold for the process too. */
void gge_cgroup_foreach (const char *controller,
                         void (*visit) (const char *folder, void *data),
                         void *data);

/* The number in word @index of a file's first line that starts with @key, or @fallback if there
 * is none, as for "max". The key may be empty, and else is word 0. */
int64_t gge_system_read (const char *folder,
                         const char *name,
                         const char *key,
                         int index,
                         int64_t fallback);
