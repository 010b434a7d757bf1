#pragma once

#include "ggml-gobject/core/base/ggo-macros.h"

G_BEGIN_DECLS

/**
 * GgoError:
 * @GGO_ERROR_INVALID_ARGUMENT: an axis, count, option or element makes no sense
 * @GGO_ERROR_INVALID_OBJECT: an object was released, or made without its constructor
 * @GGO_ERROR_SHAPE: shapes do not fit the operation or each other
 * @GGO_ERROR_TYPE: data types do not fit the operation or each other
 * @GGO_ERROR_INPUT: an input of a run is missing or unknown, or two inputs share a name
 * @GGO_ERROR_OUT_OF_RANGE: an index or position lies outside its tensor
 * @GGO_ERROR_NO_MEMORY: an allocation failed, or the memory for it is not available
 * @GGO_ERROR_LIMIT: a size overflows, or passes a documented limit
 * @GGO_ERROR_STATE: a graph writes twice to one version of state
 * @GGO_ERROR_STOPPED: a handler ended the run with [method@GGML.ComputePlan.stop]
 * @GGO_ERROR_OPERATOR: a custom operator or sampler failed
 * @GGO_ERROR_BACKEND: a back end is unknown or not installed, or failed
 * @GGO_ERROR_MALFORMED: a file is damaged, or is not of the expected format
 * @GGO_ERROR_UNSUPPORTED: a file is sound, but needs something that this library lacks
 * @GGO_ERROR_NOT_FOUND: there is no tensor, key or token of that name
 * @GGO_ERROR_CONTEXT_FULL: a text has more tokens than the model has room for
 * @GGO_ERROR_TEMPLATE: a chat template failed, or refused the conversation
 *
 * Failures other than cancellation and I/O, which use [error@Gio.IOErrorEnum].
 */
/**
 * GGO_ERROR_FILE_CHANGED:
 *
 * A file was overwritten or truncated since it was opened, so it must be loaded again.
 *
 * Since: 0.2
 */
/**
 * GGO_ERROR_DEVICE_LOST:
 *
 * A GPU was reset or removed. The call can be made again, but state that the device held is zeros.
 *
 * Since: 0.2
 */
typedef enum
{
  GGO_ERROR_INVALID_ARGUMENT = 1,
  GGO_ERROR_INVALID_OBJECT,
  GGO_ERROR_SHAPE,
  GGO_ERROR_TYPE,
  GGO_ERROR_INPUT,
  GGO_ERROR_OUT_OF_RANGE,
  GGO_ERROR_NO_MEMORY,
  GGO_ERROR_LIMIT,
  GGO_ERROR_STATE,
  GGO_ERROR_STOPPED,
  GGO_ERROR_OPERATOR,
  GGO_ERROR_BACKEND,
  GGO_ERROR_MALFORMED,
  GGO_ERROR_UNSUPPORTED,
  GGO_ERROR_NOT_FOUND,
  GGO_ERROR_CONTEXT_FULL,
  GGO_ERROR_TEMPLATE,
  GGO_ERROR_FILE_CHANGED,
  GGO_ERROR_DEVICE_LOST,
} GgoError;

#define GGO_ERROR (ggo_error_quark ())

GGO_AVAILABLE_IN_ALL
GQuark ggo_error_quark (void);

G_END_DECLS
