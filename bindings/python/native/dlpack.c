/* NumPy makes and reads our DLPack capsules, but lacks bfloat16. Those pass as uint16. */
#include "native.h"

enum
{
  CODE_UINT = 1,
  CODE_BFLOAT = 4,
};

/* How DLTensor begins, and with it the capsule of the first protocol. */
typedef struct
{
  void *data;
  gint32 device_type;
  gint32 device_id;
  gint32 rank;
  guint8 code;
  guint8 bits;
  guint16 lanes;
} Head;

/* How DLManagedTensorVersioned begins. */
typedef struct
{
  guint32 major;
  guint32 minor;
  void *context;
  void (*deleter) (void *self);
  guint64 flags;
  Head head;
} Versioned;

static Head *
find_head (PyObject *capsule)
{
  Versioned *versioned;

  if (PyCapsule_IsValid (capsule, "dltensor"))
    return PyCapsule_GetPointer (capsule, "dltensor");
  if (!PyCapsule_IsValid (capsule, "dltensor_versioned"))
    return NULL;

  /* Another major version may have another layout. */
  versioned = PyCapsule_GetPointer (capsule, "dltensor_versioned");
  return versioned->major == 1 ? &versioned->head : NULL;
}

PyObject *
native_relabel_bfloat16 (PyObject *module, PyObject *args)
{
  PyObject *capsule;
  Head *head;
  int wanted;

  if (!PyArg_ParseTuple (args, "Op", &capsule, &wanted))
    return NULL;

  head = find_head (capsule);
  if (head == NULL || head->bits != 16 || head->code != (wanted ? CODE_UINT : CODE_BFLOAT))
    Py_RETURN_FALSE;
  head->code = wanted ? CODE_BFLOAT : CODE_UINT;
  Py_RETURN_TRUE;
}
