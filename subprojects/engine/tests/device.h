/* A device for tests, in host memory. It runs elementwise steps, copies and writes with the CPU's
 * kernels, one in each piece and only when that is awaited, and checks the plan's half of the
 * contract in device.h. */
#pragma once

#include "backends/space.h"
#include "support.h"

#include <time.h>

#define ON_TEST_DEVICE .backends = (const char *[]){ "test", NULL }, .test_backend = &test_backend

/* What a test sets and reads. Only the thread that calls the plan touches it. */
static struct
{
  uint64_t memory_size;
  const GgeOp *declined;
  double round_trip_ns;
  long piece_ns;         /* at least */
  bool is_gone;          /* no device can be opened */
  int calls_until_loss;  /* as for gge_fault_arm() */
  int calls_until_fault; /* the same for allocations */

  uint64_t n_allocated;
  uint64_t n_written;
  uint64_t n_read;
  int n_buffers;
  int n_allocations; /* with recordings */
  int n_submissions;
  int n_in_flight;
  int n_overlaps; /* submissions while another was in flight */
} bench = { .memory_size = 1 << 30 };

struct GgeDeviceBuffer
{
  GgeMemoryUsage usage;
  uint64_t size;
  uint64_t n_allocated;
  uint64_t n_written;
  char *data;
  bool *committed; /* by page */
};

typedef struct
{
  GgeRecording parent;
  GgeRegion region;
  const GgeDeviceStep *steps;
  GgeStep *twins; /* with data */
  size_t n_submitted;
  size_t n_awaited;
  bool has_failed;
} Recording;

static inline bool
survives (GgeDevice *device, GgeError *error)
{
  CHECK (!device->lost);
  if (bench.calls_until_loss == 0 || --bench.calls_until_loss > 0)
    return true;

  bench.n_in_flight = 0;
  return gge_error_set (error, GGE_ERROR_LOST, "The test device was lost");
}

static inline bool
reserve (GgeDevice *device, uint64_t size, GgeError *error)
{
  if (!survives (device, error))
    return false;
  if ((bench.calls_until_fault > 0 && --bench.calls_until_fault == 0) ||
      bench.n_allocated + size > bench.memory_size)
    return gge_error_set (error, GGE_ERROR_MEMORY, "The test device is full");

  bench.n_allocated += size;
  bench.n_allocations++;
  return true;
}

static inline char *
at (GgePlace place)
{
  return place.buffer ? place.buffer->data + place.offset : NULL;
}

static inline uint64_t
test_get_budget (GgeDevice *device)
{
  return bench.memory_size - GGE_MIN (bench.n_allocated, bench.memory_size);
}

static inline GgeDeviceBuffer *
test_new_buffer (GgeDevice *device,
                 GgeMemoryUsage usage,
                 GgeType type,
                 uint64_t size,
                 GgeError *error)
{
  uint64_t n_allocated = usage == GGE_MEMORY_STATE || usage == GGE_MEMORY_STAGING ? 0 : size;
  GgeDeviceBuffer *buffer;

  CHECK (size > 0);
  if (!reserve (device, n_allocated, error))
    return NULL;

  buffer = malloc (sizeof *buffer);
  CHECK (buffer);
  *buffer = (GgeDeviceBuffer){
    usage, size, n_allocated, 0, calloc (1, size), calloc (1, size / GGE_STATE_PAGE_SIZE + 1),
  };
  CHECK (buffer->data && buffer->committed);
  if (usage != GGE_MEMORY_STATE)
    memset (buffer->data, 0xff, size);
  bench.n_buffers++;
  return buffer;
}

static inline void
test_free_buffer (GgeDevice *device, GgeDeviceBuffer *buffer)
{
  bench.n_allocated -= buffer->n_allocated;
  bench.n_buffers--;
  free (buffer->data);
  free (buffer->committed);
  free (buffer);
}

static inline void *
test_map (GgeDevice *device, GgeDeviceBuffer *buffer)
{
  CHECK (buffer->usage == GGE_MEMORY_STAGING);
  return buffer->data;
}

/* As on sparse memory, what is written to a page that has none is dropped. */
static inline void
drop_uncommitted (GgeDeviceBuffer *buffer)
{
  for (uint64_t i = 0; buffer->usage == GGE_MEMORY_STATE && i < buffer->size;
       i += GGE_STATE_PAGE_SIZE)
    if (!buffer->committed[i / GGE_STATE_PAGE_SIZE])
      memset (buffer->data + i, 0, GGE_MIN (buffer->size - i, GGE_STATE_PAGE_SIZE));
}

static inline bool
test_write (GgeDevice *device, GgePlace to, const void *from, size_t size, GgeError *error)
{
  CHECK (size <= GGE_MAX_COPY_SIZE && to.offset + size <= to.buffer->size);
  CHECK (to.buffer->usage == GGE_MEMORY_STATE || to.offset == to.buffer->n_written);
  if (!survives (device, error))
    return false;

  memcpy (at (to), from, size);
  drop_uncommitted (to.buffer);
  to.buffer->n_written += size;
  bench.n_written += size;
  return true;
}

static inline bool
test_read (GgeDevice *device, GgePlace from, void *to, size_t size, GgeError *error)
{
  CHECK (size <= GGE_MAX_COPY_SIZE && from.offset + size <= from.buffer->size);
  CHECK (from.buffer->usage == GGE_MEMORY_STATE);
  if (!survives (device, error))
    return false;

  memcpy (to, at (from), size);
  bench.n_read += size;
  return true;
}

static inline bool
test_commit (GgeDevice *device, GgePlace start, uint64_t size, GgeError *error)
{
  CHECK (start.offset % GGE_STATE_PAGE_SIZE == 0 && start.offset + size <= start.buffer->size);
  if (!reserve (device, size, error))
    return false;

  start.buffer->n_allocated += size;
  for (uint64_t i = start.offset; i < start.offset + size; i += GGE_STATE_PAGE_SIZE)
    start.buffer->committed[i / GGE_STATE_PAGE_SIZE] = true;
  return true;
}

static inline const char *
test_decline (GgeDevice *device, const GgeStep *step)
{
  const GgeOp *op = step->op;
  bool known = op == &gge_op_fused || op == &gge_op_copy || op == &gge_op_cast ||
               op == &gge_op_write || op == &gge_op_write_ring ||
               (op->variant < GGE_N_FNS && op == &gge_ops_elementwise[op->variant]);

  return known && op != bench.declined ? NULL : "it has no such kernel";
}

static inline double
test_cost (GgeDevice *device, const GgeStep *step)
{
  return 1000;
}

static inline size_t
test_get_shared_size (GgeDevice *device, const GgeStep *step)
{
  return step->op == &gge_op_fused ? 100 : 0;
}

static inline void
check_inside (GgePlace place, const GgeView *view)
{
  GgeExtent extent = gge_view_get_extent (view);
  int64_t start = (int64_t) place.offset + extent.start;

  CHECK (!place.buffer || (start >= 0 && (uint64_t) start + extent.size <= place.buffer->size));
}

static inline bool
make_twin (Recording *self, const GgeDeviceStep *step, GgeStep *twin, GgeError *error)
{
  size_t n = (size_t) step->n_operands;
  GgeStep *inputs = gge_region_alloc (&self->region, n, sizeof *inputs, error);

  *twin = *step->step;
  twin->region = &self->region;
  twin->out.data = at (step->out);
  twin->inputs = gge_region_alloc (&self->region, n, sizeof (GgeStep *), error);
  if (!inputs || !twin->inputs)
    return false;

  check_inside (step->out, &twin->out);
  CHECK (step->out.offset % GGE_DEVICE_ALIGNMENT == 0);
  CHECK ((step->out.buffer->usage == GGE_MEMORY_STAGING) == (twin->op == &gge_op_download));
  for (size_t i = 0; i < n; i++)
    {
      inputs[i].out = step->step->inputs[i]->out;
      inputs[i].out.data = at (step->operands[i]);
      twin->inputs[i] = &inputs[i];
      check_inside (step->operands[i], &inputs[i].out);
    }

  if (twin->op == &gge_op_upload || twin->op == &gge_op_download)
    twin->op = &gge_op_copy;
  return twin->op->prepare (twin, error);
}

static inline void
test_free_recording (GgeDevice *device, GgeRecording *recording)
{
  gge_region_clear (&((Recording *) recording)->region);
  free (recording);
  bench.n_buffers--;
}

static inline GgeRecording *
test_record (GgeDevice *device, const GgeDeviceStep *steps, size_t n_steps, GgeJob *job)
{
  Recording *self =
      reserve (device, 0, job->error) ? gge_alloc (1, sizeof *self, job->error) : NULL;
  bool ok;

  if (!self)
    return NULL;

  bench.n_buffers++;
  self->parent = (GgeRecording){ n_steps, n_steps };
  self->steps = steps;
  self->twins = gge_region_alloc (&self->region, n_steps, sizeof (GgeStep), job->error);
  ok = self->twins != NULL;
  for (size_t i = 0; ok && i < n_steps; i++)
    ok = make_twin (self, &steps[i], &self->twins[i], job->error);

  if (ok)
    return &self->parent;
  test_free_recording (device, &self->parent);
  return NULL;
}

static inline bool
test_submit (GgeDevice *device, GgeRecording *recording, size_t piece, GgeError *error)
{
  Recording *self = (Recording *) recording;

  if (piece == 0)
    {
      CHECK (self->n_awaited == self->n_submitted);
      self->n_awaited = self->n_submitted = 0;
      self->has_failed = false;
    }
  CHECK (piece == self->n_submitted && bench.n_in_flight < GGE_MAX_IN_FLIGHT);
  if (!survives (device, error))
    return false;

  self->n_submitted++;
  bench.n_overlaps += bench.n_in_flight++ > 0;
  bench.n_submissions++;
  return true;
}

static inline bool
test_wait (GgeDevice *device, GgeRecording *recording, size_t piece, GgeError *error)
{
  static _Alignas(64) char scratch[1 << 20];
  Recording *self = (Recording *) recording;
  const GgeDeviceStep *step = &self->steps[piece];
  const GgeStep *twin = &self->twins[piece];
  GgeControl control = { .n_threads = 1 };
  GgeJob job;

  CHECK (piece == self->n_awaited++ && piece < self->n_submitted);
  CHECK (twin->scratch_size <= sizeof scratch);
  bench.n_in_flight--;
  if (bench.piece_ns > 0)
    nanosleep (&(struct timespec){ .tv_nsec = bench.piece_ns }, NULL);
  if (!survives (device, error))
    return false;
  if (self->has_failed)
    return true;

  /* These spoil any operand that they overlap. */
  if (step->shared.buffer)
    memset (at (step->shared), 0xff, step->step->shared_size);
  if (step->out.buffer->usage != GGE_MEMORY_STATE)
    memset (twin->out.data, 0xff, gge_view_get_extent (&twin->out).size);

  gge_job_init (&job, &control, error);
  for (int i = 0; i < twin->n_stages; i++)
    for (int64_t tile = 0; tile < twin->stages[i].n_tiles; tile++)
      twin->stages[i].run (twin, tile, &(GgeWorker){ .scratch = scratch, .job = &job });
  drop_uncommitted (step->out.buffer);
  self->has_failed = job.stopped;
  return !self->has_failed;
}

static inline void
test_close (GgeDevice *device)
{
  free (device);
}

static inline GgeDevice *test_open (GgeError *error);

static const GgeDeviceClass test_class = {
  .open = test_open,
  .close = test_close,
  .get_budget = test_get_budget,
  .new_buffer = test_new_buffer,
  .free_buffer = test_free_buffer,
  .map = test_map,
  .write = test_write,
  .read = test_read,
  .commit = test_commit,
  .decline = test_decline,
  .cost = test_cost,
  .get_shared_size = test_get_shared_size,
  .record = test_record,
  .free_recording = test_free_recording,
  .submit = test_submit,
  .wait = test_wait,
};

static const GgeBackend test_backend = { .name = "test", .device_class = &test_class };

static inline GgeDevice *
test_open (GgeError *error)
{
  GgeDevice *device = bench.is_gone ? NULL : calloc (1, sizeof *device);

  if (!device)
    {
      gge_error_set (error, GGE_ERROR_BACKEND, "there is no device");
      return NULL;
    }

  device->klass = &test_class;
  device->max_buffer_size = 1 << 28;
  device->round_trip_ns = bench.round_trip_ns;
  strcpy (device->info.name, "Test device");
  return device;
}

/* The next plan gets a new device, with the settings of that time. */
static inline void
lose_device (void)
{
  GgeDevice *device = gge_device_open (&test_backend, &failure);

  CHECK (device);
  gge_device_note_failure (device, &(GgeError){ .status = GGE_ERROR_LOST });
  gge_device_unref (device);
}
