/* Turns a row of steps into commands, with their barriers and their pieces. shaders/report.glsl
 * says how bad indices get back to the host. */
#include "backends/vulkan/launch.h"
#include "base/i18n.h"
#include "base/macros.h"
#include "ops/registry.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Launches that wait for a later one to be merged into them. */
#define MAX_HELD 8
/* This bounds the search for hazards. */
#define MAX_UNORDERED 32

#define FAILED "recording failed"

typedef struct
{
  uint32_t step;
  uint32_t padding;
  int64_t value;
} Report;

typedef struct
{
  size_t first;
  size_t count;
} Reports;

typedef struct
{
  GgeRecording parent;
  const GgeDeviceStep *steps;
  GgeVkCommandList *list;
  GgeDeviceBuffer *params;
  GgeDeviceBuffer *reports;
  GgeDeviceBuffer *last_reports; /* on the host */
  size_t n_last_reports;
  size_t report_stride;
} Recording;

typedef struct
{
  GgeVkLowering lowering;
  GgeVkTraits traits;
  const GgeVkModule *module;
  GgeDevice *device;
  GgeJob *job;
  GgeError *error;
  Recording *recording;

  GgeVkLaunch launches[MAX_HELD];
  GgeVkLaunch *held[MAX_HELD]; /* all of @launches, oldest first */
  int n_held;

  GgeVkCommand *commands;
  size_t n_commands, commands_capacity;
  GgeVkParams *params;
  size_t params_capacity;

  size_t last_barrier; /* the first command after it */
  double piece_ns;
  Reports earlier; /* of the last commands between two barriers that had any */
  Reports current;
} Recorder;

static bool
conflict (const GgeVkCommand *a, const GgeVkCommand *b)
{
  for (int out = GGE_VK_N_INPUTS; out < GGE_VK_SLOT_REPORT; out++)
    for (int slot = 0; slot < GGE_VK_SLOT_REPORT; slot++)
      if (slot != GGE_VK_SLOT_EARLIER &&
          (gge_vk_ranges_overlap (&a->ranges[out], &b->ranges[slot]) ||
           gge_vk_ranges_overlap (&b->ranges[out], &a->ranges[slot])))
        return true;
  return false;
}

static void
close_reports (Recorder *self)
{
  if (self->current.count > 0)
    self->earlier = self->current;
  self->current = (Reports){ self->earlier.first + self->earlier.count, 0 };
}

static GgeVkCommand *
append (Recorder *self, const GgeVkCommand *command, double ns)
{
  GgeVkCommand *added;

  if (!gge_job_poll (self->job) ||
      !gge_reserve (&self->commands, &self->commands_capacity, self->n_commands + 1,
                    sizeof *command, self->error))
    return NULL;

  added = &self->commands[self->n_commands];
  *added = *command;
  added->starts_piece =
      self->n_commands == 0 || (ns > 0 && self->piece_ns + ns > 1.25 * GGE_VK_PIECE_NS);
  added->needs_barrier = added->starts_piece ||
                         self->n_commands - self->last_barrier == MAX_UNORDERED ||
                         (added[-1].kind == GGE_VK_DISPATCH) != (added->kind == GGE_VK_DISPATCH);
  for (size_t i = self->last_barrier; i < self->n_commands && !added->needs_barrier; i++)
    added->needs_barrier = conflict (&self->commands[i], added);

  if (added->needs_barrier)
    {
      self->last_barrier = self->n_commands;
      close_reports (self);
    }
  self->piece_ns = (added->starts_piece ? 0 : self->piece_ns) + ns;
  self->recording->parent.n_pieces += added->starts_piece;
  self->n_commands++;
  return added;
}

/* The buffer is filled in once it exists. */
static GgeVkRange
get_report_range (const Recorder *self, Reports reports)
{
  size_t stride = self->recording->report_stride;

  return (GgeVkRange){ NULL, reports.first * stride, reports.count * stride };
}

static bool
append_box (Recorder *self,
            const GgeVkLaunch *launch,
            const GgeVkBox *box,
            GgeVkPipeline *pipeline,
            bool reports)
{
  size_t index = self->recording->parent.n_dispatches++;
  GgeVkCommand command, *added;
  GgeVkParams *params;
  double ns;

  if (!gge_reserve (&self->params, &self->params_capacity, index + 1, sizeof *params, self->error))
    return false;

  params = &self->params[index];
  ns = gge_vk_describe_box (launch, &self->traits, box, &command, params);
  command.pipeline = pipeline;
  if (!(added = append (self, &command, ns)))
    return false;

  if (launch->checks != GGE_VK_CHECKS_NOTHING)
    {
      added->ranges[GGE_VK_SLOT_EARLIER] = get_report_range (self, self->earlier);
      params->n_earlier = (int32_t) self->earlier.count;
      params->layouts[GGE_VK_SLOT_EARLIER].inner_stride =
          (int32_t) (self->recording->report_stride / sizeof (Report));
    }
  if (reports)
    {
      added->ranges[GGE_VK_SLOT_REPORT] =
          get_report_range (self, (Reports){ self->current.first + self->current.count++, 1 });
      params->step = launch->step;
    }
  return true;
}

/* Appends the dispatches of the oldest launch that is held. */
static bool
release (Recorder *self)
{
  GgeVkLaunch *launch = self->held[0];
  bool reports = launch->checks != GGE_VK_CHECKS_NOTHING;
  int64_t sides[GGE_VK_N_AXES];
  const char *refusal = gge_vk_cut (launch, &self->traits, sides);
  GgeVkPipeline *pipeline;
  GgeVkPipelineKey key;
  GgeVkBox box = { 0 };

  for (int i = 0; i < MAX_HELD; i++)
    self->held[i] = i + 1 < MAX_HELD ? self->held[i + 1] : launch;
  self->n_held--;
  if (refusal)
    return gge_error_set (self->error, GGE_ERROR_BACKEND, _ ("Vulkan cannot run a step: %s"),
                          refusal);

  gge_vk_launch_get_key (launch, &key);
  if (!(pipeline = self->module->request_pipeline (self->device, &key, self->error)))
    return false;
  for (; gge_vk_next_box (launch, sides, &box); reports = launch->checks == GGE_VK_CHECKS_INDICES)
    if (!append_box (self, launch, &box, pipeline, reports))
      return false;
  return true;
}

static bool
release_all (Recorder *self)
{
  while (self->n_held > 0)
    if (!release (self))
      return false;
  return true;
}

static const char *
hold (GgeVkLowering *lowering, GgeVkLaunch *launch)
{
  Recorder *self = (Recorder *) lowering;

  launch->step = launch->write.step = (uint32_t) (lowering->placed - self->recording->steps) + 1;
  if (gge_vk_merge (self->held, self->n_held, launch, &self->traits))
    return NULL;
  if (self->n_held == MAX_HELD && !release (self))
    return FAILED;
  *self->held[self->n_held++] = *launch;
  return NULL;
}

static bool
append_transfer (Recorder *self, const GgeDeviceStep *step)
{
  uint64_t size = gge_view_get_extent (&step->step->out).size;
  uint64_t most = (uint64_t) (GGE_VK_PIECE_NS / self->device->transfer_ns) / GGE_DEVICE_ALIGNMENT *
                  GGE_DEVICE_ALIGNMENT;
  GgeVkRange from = { step->operands[0].buffer, step->operands[0].offset, size };
  GgeVkRange to = { step->out.buffer, step->out.offset, size };

  /* It goes ahead of the launches that are held, where it can, so that those may still be merged. */
  for (int i = 0; i < self->n_held; i++)
    if ((gge_vk_launch_writes (self->held[i], from) || gge_vk_launch_touches (self->held[i], to)) &&
        !release_all (self))
      return false;

  for (uint64_t done = 0; done < size; done += most)
    {
      uint64_t n = GGE_MIN (most, size - done);
      GgeVkCommand copy = {
        .kind = GGE_VK_COPY,
        .ranges[0] = { from.buffer, from.offset + done, n },
        .ranges[GGE_VK_SLOT_OUT] = { to.buffer, to.offset + done, n },
      };

      if (!append (self, &copy, (double) n * self->device->transfer_ns))
        return false;
    }
  return true;
}

static bool
append_step (Recorder *self, const GgeDeviceStep *step)
{
  const char *refusal;

  if (step->step->op == &gge_op_upload || step->step->op == &gge_op_download)
    return append_transfer (self, step);

  self->lowering.step = step->step;
  self->lowering.placed = step;
  refusal = gge_vk_lower (&self->lowering);
  if (refusal && strcmp (refusal, FAILED) != 0)
    gge_error_set (self->error, GGE_ERROR_BACKEND, _ ("Vulkan cannot run %s: %s"),
                   gge_step_get_op_name (step->step), refusal);
  return !refusal;
}

/* Gives the reports their memory. The first command clears it, and a last one fetches the end. */
static bool
place_reports (Recorder *self)
{
  Recording *recording = self->recording;
  GgeVkCommand fetch = { .kind = GGE_VK_COPY };
  GgeVkRange *last = &fetch.ranges[0];

  close_reports (self);
  if (self->earlier.count == 0)
    return true;

  *last = get_report_range (self, self->earlier);
  if (!(recording->reports = last->buffer = self->module->new_buffer (
            self->device, GGE_MEMORY_ARENA, last->offset + last->size, self->error)) ||
      !(recording->last_reports =
            self->module->new_buffer (self->device, GGE_MEMORY_STAGING, last->size, self->error)))
    return false;
  recording->n_last_reports = self->earlier.count;

  self->commands[0].ranges[GGE_VK_SLOT_OUT] =
      (GgeVkRange){ recording->reports, 0, last->offset + last->size };
  for (size_t i = 0; i < self->n_commands; i++)
    self->commands[i].ranges[GGE_VK_SLOT_EARLIER].buffer =
        self->commands[i].ranges[GGE_VK_SLOT_REPORT].buffer = recording->reports;

  fetch.ranges[GGE_VK_SLOT_OUT] = (GgeVkRange){ recording->last_reports, 0, last->size };
  return append (self, &fetch, 0) != NULL;
}

static bool
upload_params (Recorder *self)
{
  Recording *recording = self->recording;
  size_t size = recording->parent.n_dispatches * sizeof (GgeVkParams);

  if (size > 0 && !(recording->params = self->module->new_buffer (self->device, GGE_MEMORY_CONSTANT,
                                                                  size, self->error)))
    return false;
  for (size_t done = 0; done < size; done += GGE_MAX_COPY_SIZE)
    if (!gge_job_poll (self->job) ||
        !self->module->write (self->device, (GgePlace){ recording->params, done },
                              (char *) self->params + done,
                              GGE_MIN (size - done, GGE_MAX_COPY_SIZE), self->error))
      return false;
  return true;
}

static bool
await_pipeline (Recorder *self, GgeVkPipeline *pipeline)
{
  for (bool ready = pipeline == NULL; !ready;)
    if (!gge_job_poll (self->job) ||
        !self->module->await_pipeline (self->device, pipeline, &ready, self->error))
      return false;
  return true;
}

static bool
write_list (Recorder *self)
{
  Recording *recording = self->recording;

  recording->list =
      self->module->new_list (self->device, recording->parent.n_pieces,
                              recording->parent.n_dispatches, recording->params, self->error);
  if (!recording->list)
    return false;

  for (size_t first = 0, end = 1; end <= self->n_commands; end++)
    {
      if (!await_pipeline (self, self->commands[end - 1].pipeline))
        return false;
      if (end < self->n_commands && !self->commands[end].starts_piece)
        continue;
      if (!self->module->add_piece (self->device, recording->list, self->commands + first,
                                    end - first, self->error))
        return false;
      first = end;
    }
  return true;
}

static bool
record_steps (Recorder *self, size_t n_steps)
{
  if (!append (self, &(GgeVkCommand){ .kind = GGE_VK_ZERO }, 0))
    return false;
  for (size_t i = 0; i < n_steps; i++)
    if (!append_step (self, &self->recording->steps[i]))
      return false;
  return release_all (self) && place_reports (self) && upload_params (self) && write_list (self);
}

GgeRecording *
gge_vk_record (const GgeVkModule *module,
               GgeDevice *device,
               const GgeDeviceStep *steps,
               size_t n_steps,
               GgeJob *job)
{
  Recorder *self = gge_alloc (1, sizeof *self, job->error);
  Recording *recording = self ? gge_alloc (1, sizeof *recording, job->error) : NULL;

  if (!recording)
    {
      free (self);
      return NULL;
    }

  self->traits = module->get_traits (device);
  self->lowering = (GgeVkLowering){ .traits = &self->traits, .emit = hold };
  self->module = module;
  self->device = device;
  self->job = job;
  self->error = job->error;
  self->recording = recording;
  for (int i = 0; i < MAX_HELD; i++)
    self->held[i] = &self->launches[i];
  recording->steps = steps;
  recording->report_stride = self->traits.alignment;

  if (!record_steps (self, n_steps))
    {
      gge_vk_free_recording (module, device, &recording->parent);
      recording = NULL;
    }
  free (self->commands);
  free (self->params);
  free (self);
  return (GgeRecording *) recording;
}

void
gge_vk_free_recording (const GgeVkModule *module, GgeDevice *device, GgeRecording *recording)
{
  Recording *self = (Recording *) recording;
  GgeDeviceBuffer *buffers[] = { self->params, self->reports, self->last_reports };

  if (self->list)
    module->free_list (device, self->list);
  for (size_t i = 0; i < GGE_N_ELEMENTS (buffers); i++)
    if (buffers[i])
      module->free_buffer (device, buffers[i]);
  free (self);
}

GgeVkCommandList *
gge_vk_get_commands (const GgeRecording *recording)
{
  return ((const Recording *) recording)->list;
}

/* In the words of the operators' own kernels. */
static bool
explain (const GgeStep *step, int64_t value, GgeError *error)
{
  const GgeShape *shape = &gge_step_input (step, 0)->shape,
                 *second = &gge_step_input (step, 1)->shape;
  int axis;

  if (step->op == &gge_op_attention)
    return gge_error_set (error, GGE_ERROR_RANGE,
                          _ ("attention: length %" PRId64 " is out of range for %" PRId64 " keys"),
                          value, second->dims[second->rank - 2]);
  if (step->op == &gge_op_indexed_matmul)
    return gge_error_set (
        error, GGE_ERROR_RANGE,
        _ ("indexed_matmul: index %" PRId64 " is out of range for %" PRId64 " matrices"), value,
        second->dims[0]);
  if (step->op == &gge_op_write_ring)
    return gge_error_set (error, GGE_ERROR_RANGE,
                          _ ("write_ring: position %" PRId64 " is negative"), value);

  axis = *(const int *) step->params;
  if (step->op == &gge_op_write)
    return gge_error_set (
        error, GGE_ERROR_RANGE,
        _ ("write: position %" PRId64 " with length %" PRId64 " is out of range for axis %d of %s"),
        value, second->dims[axis], axis, GGE_SHAPE_TEXT (shape));
  return gge_error_set (error, GGE_ERROR_RANGE,
                        _ ("%s: index %" PRId64 " is out of range for axis %d of %s"),
                        step->op->name, value, axis, GGE_SHAPE_TEXT (shape));
}

bool
gge_vk_check_reports (const GgeVkModule *module, const GgeRecording *recording, GgeError *error)
{
  const Recording *self = (const Recording *) recording;

  for (size_t i = 0; i < self->n_last_reports; i++)
    {
      Report report;

      memcpy (&report, (char *) module->map (self->last_reports) + i * self->report_stride,
              sizeof report);
      if (report.step != 0)
        return explain (self->steps[report.step - 1].step, report.value, error);
    }
  return true;
}
