/* What the names of a repository's files tell about the weights in them. Case does not matter. */
#pragma once

#include "ggml-gobject/hub/ggo-hub-listing-private.h"

/* In order of preference, which within a folder is that of the loaders. */
typedef enum
{
  GGO_HUB_KIND_STANDARD_FILE,
  GGO_HUB_KIND_STANDARD_INDEX,
  GGO_HUB_KIND_INDEX,
  GGO_HUB_KIND_SAFETENSORS,
  GGO_HUB_KIND_GGUF,
  GGO_HUB_KIND_WHISPER_CPP,
  GGO_HUB_KIND_STANDARD_ONNX,
  GGO_HUB_KIND_STANDARD_ONNX_IN_FOLDER,
  GGO_HUB_KIND_ONNX,
  GGO_HUB_KIND_SAFETENSORS_IN_FOLDER,
  GGO_HUB_KIND_NONE, /* also a projector, and each part of a split file but the first */
} GgoHubKind;

GgoHubKind ggo_hub_get_kind (const char *name);

/* Whether such a file stands for a model, which is otherwise named by its folder. */
static inline gboolean
ggo_hub_kind_is_file (GgoHubKind kind)
{
  return kind >= GGO_HUB_KIND_GGUF && kind <= GGO_HUB_KIND_ONNX;
}

static inline gboolean
ggo_hub_kind_is_onnx (GgoHubKind kind)
{
  return kind >= GGO_HUB_KIND_STANDARD_ONNX && kind <= GGO_HUB_KIND_ONNX;
}

/* The length of “-00001-of-00002.gguf” if @name ends like that, or else 0. */
gsize ggo_hub_measure_split_suffix (const char *name);

/* A GGUF file with the vision tower of another. */
gboolean ggo_hub_is_projector (const char *name);
/* The projector that goes with the GGUF file @name, or NULL. */
const GgoHubEntry *ggo_hub_find_projector (GgoHubListing *listing, const char *name);

/* The entries of the models that fit @tag best, such as “Q4_K_M” or whisper.cpp's “base.en”. */
GPtrArray *ggo_hub_find_tagged (GgoHubListing *listing, const char *tag);
/* A tag that finds only the file @name, or NULL. */
char *ggo_hub_make_tag (GgoHubListing *listing, const char *name);
