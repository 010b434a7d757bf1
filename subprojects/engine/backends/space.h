/* A device as a memory space: opening it, its buffers, and its loss. All calls are thread-safe,
 * but for those on one buffer of state. */
#pragma once

#include "backends/backend.h"
#include "backends/device.h"

/* A reference to the back end's device, which all plans share. */
GgeDevice *gge_device_open (const GgeBackend *backend, GgeError *error);
void gge_device_unref (GgeDevice *device); /* accepts NULL */

/* Whether gge_device_open() has ever given a device of @backend. */
bool gge_device_was_opened (const GgeBackend *backend);

/* A forked child has lost its parent's devices too. */
bool gge_device_is_lost (const GgeDevice *device);

bool gge_device_check (const GgeDevice *device, GgeError *error);

/* These go around the calls of the device's class that use buffers. Enter fails if the device is
 * lost. The last to leave a lost device frees its memory, which idle plans would otherwise keep
 * from the device that replaces it. */
bool gge_device_enter (GgeDevice *device, GgeError *error);
void gge_device_leave (GgeDevice *device);

/* Comes after a call of the device's class has failed. Returns false. */
bool gge_device_note_failure (GgeDevice *device, const GgeError *error);

void gge_device_free_recording (GgeDevice *device, GgeRecording *recording); /* accepts NULL */

typedef struct
{
  uint64_t budget;   /* for anything */
  uint64_t capacity; /* for the constants and state of all plans, those that it has included */
  uint64_t room;     /* what is left of the capacity */
} GgeDeviceMemory;

GgeDeviceMemory gge_device_measure (GgeDevice *device);

/* Device memory is counted and shared as a GgeBuffer, whose data is of no use to the host. */
GgeBuffer *gge_device_buffer_new (GgeDevice *device,
                                  GgeMemoryUsage usage,
                                  GgeType type,
                                  size_t size,
                                  GgeError *error);
GgeDevice *gge_device_buffer_get_device (const GgeBuffer *buffer);
GgePlace gge_device_buffer_at (const GgeBuffer *buffer, uint64_t offset);

bool gge_device_buffer_write (GgeBuffer *buffer,
                              size_t offset,
                              const void *from,
                              size_t size,
                              GgeError *error);
bool
gge_device_buffer_read (GgeBuffer *buffer, size_t offset, void *to, size_t size, GgeError *error);

/* State is tracked in pages. One that was never filled is zeros, and may have no memory. */
#define GGE_STATE_PAGE_SIZE ((size_t) 64 << 10)

/* Comes before each write to a range of state. */
bool gge_device_buffer_fill (GgeBuffer *buffer, size_t offset, size_t size, GgeError *error);
bool gge_device_buffer_is_filled (const GgeBuffer *buffer, size_t page);
