#pragma once

#include "ggml-gobject/formats/io/ggo-weight-file-flags.h"

G_BEGIN_DECLS

/**
 * GgoWeightFormat:
 * @GGO_WEIGHT_FORMAT_INVALID: no format
 * @GGO_WEIGHT_FORMAT_GGUF: GGUF, the format of ggml and llama.cpp
 * @GGO_WEIGHT_FORMAT_SAFETENSORS: safetensors, the format of Hugging Face
 * @GGO_WEIGHT_FORMAT_WHISPER_CPP: the format of whisper.cpp, which can only be read. Since: 0.2
 *
 * The formats of weight files.
 */
typedef enum
{
  GGO_WEIGHT_FORMAT_INVALID,
  GGO_WEIGHT_FORMAT_GGUF,
  GGO_WEIGHT_FORMAT_SAFETENSORS,
  GGO_WEIGHT_FORMAT_WHISPER_CPP,
} GgoWeightFormat;

/**
 * GgoMetadataType:
 * @GGO_METADATA_TYPE_NONE: no single type: a missing key, or nested arrays that differ
 * @GGO_METADATA_TYPE_U8: read as the variant type `y`
 * @GGO_METADATA_TYPE_I8: read as `n`, since variants have no signed byte
 * @GGO_METADATA_TYPE_U16: read as `q`
 * @GGO_METADATA_TYPE_I16: read as `n`
 * @GGO_METADATA_TYPE_U32: read as `u`
 * @GGO_METADATA_TYPE_I32: read as `i`
 * @GGO_METADATA_TYPE_U64: read as `t`
 * @GGO_METADATA_TYPE_I64: read as `x`
 * @GGO_METADATA_TYPE_F32: read as `d`, since variants have no single precision
 * @GGO_METADATA_TYPE_F64: read as `d`
 * @GGO_METADATA_TYPE_BOOL: read as `b`
 * @GGO_METADATA_TYPE_STRING: read as `s`
 *
 * How a file stores a metadata value, or the elements of one that is an array.
 */
typedef enum
{
  GGO_METADATA_TYPE_NONE,
  GGO_METADATA_TYPE_U8,
  GGO_METADATA_TYPE_I8,
  GGO_METADATA_TYPE_U16,
  GGO_METADATA_TYPE_I16,
  GGO_METADATA_TYPE_U32,
  GGO_METADATA_TYPE_I32,
  GGO_METADATA_TYPE_U64,
  GGO_METADATA_TYPE_I64,
  GGO_METADATA_TYPE_F32,
  GGO_METADATA_TYPE_F64,
  GGO_METADATA_TYPE_BOOL,
  GGO_METADATA_TYPE_STRING,
} GgoMetadataType;

G_END_DECLS
