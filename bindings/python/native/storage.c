/* Memory shared between tensors and Python's buffer protocol, in both directions. */
#include "native.h"

/* A Python buffer that a tensor has borrowed. */
typedef struct Loan
{
  Py_buffer view;
  struct Loan *next;
} Loan;

/* A tensor's memory, as a Python buffer. */
typedef struct
{
  PyObject parent;
  GBytes *bytes;
  gboolean writable;
} Storage;

static PyTypeObject *storage_type;

/* Loans that ended on one of the library's threads, which must never wait for the GIL. */
static Loan *ended_loans;

static void
loan_free (Loan *loan)
{
  PyBuffer_Release (&loan->view);
  g_free (loan);
}

static int
free_ended_loans (void *unused)
{
  for (Loan *loan = g_atomic_pointer_exchange (&ended_loans, NULL), *next; loan; loan = next)
    {
      next = loan->next;
      loan_free (loan);
    }
  return 0;
}

static void
loan_end (gpointer data)
{
  Loan *loan = data;
  Loan *head;

  if (!Py_IsInitialized ())
    return;

  if (PyGILState_GetThisThreadState () != NULL)
    {
      PyGILState_STATE state = PyGILState_Ensure ();

      loan_free (loan);
      PyGILState_Release (state);
      return;
    }

  do
    loan->next = head = g_atomic_pointer_get (&ended_loans);
  while (!g_atomic_pointer_compare_and_exchange (&ended_loans, head, loan));

  /* If Python's queue is full, the next loan frees this one. */
  if (head == NULL)
    Py_AddPendingCall (free_ended_loans, NULL);
}

PyObject *
native_new_tensor (PyObject *module, PyObject *args)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) bytes = NULL;
  gint64 shape[PyBUF_MAX_NDIM];
  GgoTensor *tensor;
  PyObject *array;
  Loan *loan;
  int type, copy;

  if (!PyArg_ParseTuple (args, "iOp", &type, &array, &copy))
    return NULL;

  free_ended_loans (NULL);

  loan = g_new0 (Loan, 1);
  if (PyObject_GetBuffer (array, &loan->view, PyBUF_ND) < 0)
    {
      g_free (loan);
      return NULL;
    }
  bytes = g_bytes_new_with_free_func (loan->view.buf, loan->view.len, loan_end, loan);
  for (int i = 0; i < loan->view.ndim; i++)
    shape[i] = loan->view.shape[i];

  if (copy)
    {
      PyThreadState *thread = PyEval_SaveThread ();

      tensor = ggo_tensor_new_from_bytes (type, shape, loan->view.ndim, bytes, &error);
      PyEval_RestoreThread (thread);
    }
  else
    tensor = ggo_tensor_new_borrowing_bytes (type, shape, loan->view.ndim, bytes, &error);

  return tensor != NULL ? PyLong_FromVoidPtr (tensor) : native_raise (error);
}

PyObject *
native_peek (PyObject *module, PyObject *wrapper)
{
  GgoTensor *tensor = native_unwrap (wrapper, GGO_TYPE_TENSOR);
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) bytes = NULL;
  gboolean writable = FALSE;
  PyThreadState *thread;
  Storage *storage;

  if (tensor == NULL)
    return NULL;

  /* A thread that holds the tensor's lock may be ending a loan. */
  thread = PyEval_SaveThread ();
  bytes = ggo_tensor_peek_bytes (tensor, &writable, &error);
  PyEval_RestoreThread (thread);
  if (bytes == NULL)
    return native_raise (error);

  storage = (Storage *) PyType_GenericAlloc (storage_type, 0);
  if (storage != NULL)
    {
      storage->bytes = g_steal_pointer (&bytes);
      storage->writable = writable;
    }
  return (PyObject *) storage;
}

static int
storage_get_buffer (PyObject *object, Py_buffer *view, int flags)
{
  Storage *self = (Storage *) object;
  gsize size;
  gconstpointer data = g_bytes_get_data (self->bytes, &size);

  return PyBuffer_FillInfo (view, object, (void *) data, size, !self->writable, flags);
}

static void
storage_dealloc (PyObject *object)
{
  g_bytes_unref (((Storage *) object)->bytes);
  PyObject_Free (object);
  Py_DECREF (storage_type);
}

gboolean
native_storage_init (void)
{
  static PyType_Slot slots[] = {
    { Py_bf_getbuffer, storage_get_buffer },
    { Py_tp_dealloc, storage_dealloc },
    { 0 },
  };
  static PyType_Spec spec = {
    .name = "_ggml_gobject.Storage",
    .basicsize = sizeof (Storage),
    .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .slots = slots,
  };

  storage_type = (PyTypeObject *) PyType_FromSpec (&spec);
  return storage_type != NULL;
}
