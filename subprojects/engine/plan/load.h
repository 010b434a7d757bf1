#pragma once

#include "runtime/job.h"

/* Reads @size bytes at @offset of a lazy buffer into a new one, in tiles on the threads of @job. */
GgeBuffer *gge_buffer_load_part (const GgeBuffer *lazy, size_t offset, size_t size, GgeJob *job);
