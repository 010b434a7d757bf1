/* The contents of an ONNX file. Nothing here knows what an operator means. */
#pragma once

#include "ggml-gobject/core/tensor/ggo-tensor.h"
#include "ggml-gobject/formats/io/ggo-weight-file-flags.h"

#define GGO_ONNX_MAX_RANK 8
G_STATIC_ASSERT (GGO_ONNX_MAX_RANK == 8); /* as a message says */

/* AttributeProto.AttributeType, as far as it is read. */
typedef enum
{
  GGO_ONNX_FLOAT = 1,
  GGO_ONNX_INT = 2,
  GGO_ONNX_STRING = 3,
  GGO_ONNX_TENSOR = 4,
  GGO_ONNX_FLOATS = 6,
  GGO_ONNX_INTS = 7,
} GgoOnnxKind;

typedef struct
{
  const char *name;
  gint64 kind;
  gint64 integer;
  double real;
  const char *text;
  GgoTensor *tensor; /* NULL also if its type is unsupported */
  GArray *integers;  /* gint64 */
  GArray *reals;     /* double */
} GgoOnnxAttribute;

typedef struct
{
  const char *operator_name;
  const char *domain; /* "" for ONNX's own */
  GPtrArray *inputs;  /* names; "" for one that is left out */
  GPtrArray *outputs;
  GArray *attributes; /* GgoOnnxAttribute */
} GgoOnnxNode;

/* An input or output of the graph. */
typedef struct
{
  const char *name;
  GgoDataType type;                       /* INVALID if not declared */
  int rank;                               /* -1 if not declared */
  gint64 shape[GGO_ONNX_MAX_RANK];        /* -1 where it is open */
  const char *symbols[GGO_ONNX_MAX_RANK]; /* or NULL */
} GgoOnnxPort;

typedef struct
{
  GStringChunk *strings;
  gint64 opset;            /* of ONNX's own domain; 0 if there is none */
  GArray *nodes;           /* GgoOnnxNode */
  GArray *inputs;          /* GgoOnnxPort, without those that have a weight */
  GArray *outputs;         /* GgoOnnxPort */
  GHashTable *weights;     /* name → tensor, or NULL if its type is unsupported */
  GHashTable *unsupported; /* a set of phrases for what the file needs and we do not have */
} GgoOnnxFile;

GgoOnnxFile *ggo_onnx_file_read (GFile *file,
                                 GgoWeightFileFlags flags,
                                 GCancellable *cancellable,
                                 GError **error);
void ggo_onnx_file_free (GgoOnnxFile *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgoOnnxFile, ggo_onnx_file_free)

void ggo_onnx_file_note_unsupported (GgoOnnxFile *self, const char *format, ...)
    G_GNUC_PRINTF (2, 3);

/* The type for a TensorProto.DataType. If there is none, notes that and gives INVALID. */
GgoDataType ggo_onnx_file_need_type (GgoOnnxFile *self, gint64 code);

/* The same, without the note. */
GgoDataType ggo_onnx_type_from_code (gint64 code);
