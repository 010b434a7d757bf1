#pragma once

#include "ggml-gobject/core/base/ggo-macros.h"

G_BEGIN_DECLS

/**
 * GgoWeightFileFlags:
 * @GGO_WEIGHT_FILE_FLAGS_NONE: read each tensor when it is needed. If its file was overwritten
 *   or truncated by then, that is a %GGO_ERROR_FILE_CHANGED.
 * @GGO_WEIGHT_FILE_FLAGS_UNMAPPED: read the files whole while loading, and never again. That
 *   memory stays in use while any tensor of the file is alive.
 *
 * How [func@GGML.WeightFile.load_full] reads. At most one flag may be set.
 */
/**
 * GGO_WEIGHT_FILE_FLAGS_MAPPED:
 *
 * Map local files into memory. Only for files that nothing overwrites or truncates, since that
 * changes results or kills the process.
 *
 * Since: 0.2
 */
typedef enum /*< flags >*/
{
  GGO_WEIGHT_FILE_FLAGS_NONE = 0,
  GGO_WEIGHT_FILE_FLAGS_UNMAPPED = 1 << 0,
  GGO_WEIGHT_FILE_FLAGS_MAPPED = 1 << 1,
} GgoWeightFileFlags;

G_END_DECLS
