/* Devices: back ends that compute in a memory of their own, and not in tiles.
 *
 * The plan decides what runs where, owns all memory and its lifetimes, and drives the submissions.
 * A device only allocates, records rows of steps, and runs them. tests/device.h is a small one.
 *
 * Several plans use a device at once, from any threads. One thread at a time uses a recording.
 *
 * A function that fails sets GGE_ERROR_MEMORY for an allocation, GGE_ERROR_LOST if the device is
 * gone, and otherwise GGE_ERROR_BACKEND. Once it is lost, the engine starts no calls but those that
 * free, and may free a buffer before the recordings that use it. */
#pragma once

#include "graph/op.h"
#include "runtime/job.h"

typedef struct GgeDevice GgeDevice;
typedef struct GgeDeviceBuffer GgeDeviceBuffer; /* defined by the back end */

/* In order of preference. */
typedef enum
{
  GGE_DEVICE_DISCRETE,
  GGE_DEVICE_INTEGRATED,
  GGE_DEVICE_VIRTUAL,
  GGE_DEVICE_SOFTWARE,
} GgeDeviceKind;

typedef struct
{
  char name[256];
  GgeDeviceKind kind;
  uint64_t memory_size;
} GgeDeviceInfo;

#define GGE_MAX_DEVICES 16

typedef enum
{
  /* Filled once by write(), in order and in whole blocks of its type, and then only read by steps.
   * So its layout is the device's own affair. Offsets still count the bytes of the usual layout. */
  GGE_MEMORY_CONSTANT,
  /* Reads as zeros until it is written. */
  GGE_MEMORY_STATE,
  GGE_MEMORY_ARENA,
  /* The host's side of transfers: mapped, coherent, and cached if possible. */
  GGE_MEMORY_STAGING,
} GgeMemoryUsage;

/* The values in an arena or in staging memory start at multiples of this. A view adds any
 * multiple of its type's block. */
#define GGE_DEVICE_ALIGNMENT 256

/* For how many steps the memory of a small value rests before it is used again. */
#define GGE_DEVICE_REST 8

/* Where the element at index 0 of a view lies. */
typedef struct
{
  GgeDeviceBuffer *buffer; /* NULL if the view is empty */
  uint64_t offset;         /* in bytes */
} GgePlace;

/* The views of @step have types, shapes and strides, but no data. The result overlaps no operand,
 * except that the result of a write is its input 0. It is never empty. */
typedef struct
{
  const GgeStep *step;
  GgePlace out;
  const GgePlace *operands; /* the step's inputs, then those of its epilogue */
  int n_operands;
  GgePlace shared; /* step->shared_size bytes */
} GgeDeviceStep;

/* Transfers, which every device runs without being asked: a plain copy of the bytes of dense
 * input 0, from staging memory or to it. The other side is an arena or state. */
extern const GgeOp gge_op_upload;
extern const GgeOp gge_op_download;

/* A row of steps, ready to be run any number of times. The back end's own struct starts with it. */
typedef struct
{
  size_t n_pieces; /* submissions of a few milliseconds each; at least 1 */
  size_t n_dispatches;
} GgeRecording;

/* How many pieces of one recording are submitted and not yet awaited. */
#define GGE_MAX_IN_FLIGHT 2

typedef struct GgeDeviceClass
{
  /* The devices that open() would consider, the one that it takes first. Returns how many. */
  int (*list) (GgeDeviceInfo infos[GGE_MAX_DEVICES]);

  /* The engine keeps the device open until it is lost, and may then open another. It closes a
   * device after freeing all its buffers and recordings. */
  GgeDevice *(*open) (GgeError *error);
  void (*close) (GgeDevice *device);

  /* How many more bytes may be allocated now, leaving the desktop its share. */
  uint64_t (*get_budget) (GgeDevice *device);

  /* @type is that of a constant or of state, and otherwise U8. @size is not 0. A plan makes a buffer
   * for each constant, so there may be thousands of a few bytes. */
  GgeDeviceBuffer *(*new_buffer) (GgeDevice *device,
                                  GgeMemoryUsage usage,
                                  GgeType type,
                                  uint64_t size,
                                  GgeError *error);
  void (*free_buffer) (GgeDevice *device, GgeDeviceBuffer *buffer);

  /* The address of staging memory, aligned to 64 and valid until that is freed. */
  void *(*map) (GgeDevice *device, GgeDeviceBuffer *buffer);

  /* Copies of at most GGE_MAX_COPY_SIZE bytes, outside any recording. Whatever is submitted after
   * write() has returned sees the bytes. Only state is read. */
  bool (*write) (GgeDevice *device, GgePlace to, const void *from, size_t size, GgeError *error);
  bool (*read) (GgeDevice *device, GgePlace from, void *to, size_t size, GgeError *error);

  /* NULL if state has all its memory from the start. Otherwise it is called for each range of state
   * before that is first written. Ranges are multiples of 64 KiB, but for the buffer's last. */
  bool (*commit) (GgeDevice *device, GgePlace start, uint64_t size, GgeError *error);

  /* As in GgeBackend, but the cost is the device's time, and the refusal a static text. A step
   * includes its epilogue. inputs[i]->constant tells which operands will be GGE_MEMORY_CONSTANT. */
  const char *(*decline) (GgeDevice *device, const GgeStep *step);
  double (*cost) (GgeDevice *device, const GgeStep *step);

  /* Optional: the bytes of the arena that a step needs while it runs, such as for partial sums. */
  size_t (*get_shared_size) (GgeDevice *device, const GgeStep *step);

  /* The effect must be that of running @steps in order: the device finds the hazards from their
   * places, and may put several steps into one dispatch. GGE_DEVICE_REST helps with that.
   * @steps last as long as the recording.
   *
   * Polls @job while it compiles, and reports to job->error. */
  GgeRecording *(*record) (GgeDevice *device,
                           const GgeDeviceStep *steps,
                           size_t n_steps,
                           GgeJob *job);
  void (*free_recording) (GgeDevice *device, GgeRecording *recording);

  /* A run submits the pieces in order from 0, and may give up after any. A piece sees all that was
   * submitted before it, and what the host has written to staging memory. Neither call allocates.
   *
   * Each piece that was submitted is awaited once, in order, unless the device is lost. Wait sleeps
   * until the piece has ended and the host can see its downloads. It fails with GGE_ERROR_RANGE if a
   * step has met a bad index or position. Such a step writes no state, and neither does a later one
   * of that run. */
  bool (*submit) (GgeDevice *device, GgeRecording *recording, size_t piece, GgeError *error);
  bool (*wait) (GgeDevice *device, GgeRecording *recording, size_t piece, GgeError *error);
} GgeDeviceClass;

#define GGE_MAX_COPY_SIZE ((size_t) 2 << 20)

/* The back end's own struct starts with it, and open() fills in all that is not private. */
struct GgeDevice
{
  const GgeDeviceClass *klass;
  const char *backend_name;
  GgeDeviceInfo info;
  uint64_t max_buffer_size; /* a device splits by itself what is above its range for one binding */
  double round_trip_ns;     /* to submit nothing and wait for it */
  double transfer_ns;       /* for each byte */

  /*< private >*/
  atomic_bool lost;
  atomic_size_t ref_count;
  atomic_size_t n_entered;
  struct GgeAllocation *allocations; /* but for staging memory; under gge_lock() */
  _Atomic (uint64_t) n_allocated;    /* but for staging memory, which is the host's */
  _Atomic (uint64_t) n_kept;         /* bytes of constants and state, committed or not */
  int process;
};
