#include "native.h"

gpointer
native_unwrap (PyObject *wrapper, GType type)
{
  PyObject *capsule = PyObject_GetAttrString (wrapper, "__gpointer__");
  gpointer instance = NULL;

  if (capsule != NULL)
    instance = PyCapsule_GetPointer (capsule, NULL);
  Py_XDECREF (capsule);

  if (G_TYPE_CHECK_INSTANCE_TYPE (instance, type))
    return instance;
  return PyErr_Format (PyExc_TypeError, "Expected an initialized %s", g_type_name (type));
}

PyObject *
native_raise (const GError *error)
{
  g_autofree char *message = g_utf8_make_valid (error->message, -1);
  PyObject *glib = PyImport_ImportModule ("gi.repository.GLib");
  PyObject *exception = NULL;

  if (glib != NULL)
    exception = PyObject_CallMethod (glib, "Error", "ssi", message,
                                     g_quark_to_string (error->domain), error->code);
  if (exception != NULL)
    PyErr_SetObject ((PyObject *) Py_TYPE (exception), exception);

  Py_XDECREF (exception);
  Py_XDECREF (glib);
  return NULL;
}

static PyMethodDef functions[] = {
  { "new_tensor", native_new_tensor, METH_VARARGS,
    "The address of a new constant that copies or borrows a contiguous buffer." },
  { "peek", native_peek, METH_O,
    "A buffer over a tensor's elements, which is read-only for a constant." },
  { "relabel_bfloat16", native_relabel_bfloat16, METH_VARARGS,
    "Marks a DLPack capsule of uint16 as bfloat16, or the reverse, and says whether it did." },
  { "query_context", native_query_context, METH_NOARGS,
    "The descriptors and the timeout that the thread-default main context waits for." },
  { "call_interruptibly", native_call_interruptibly, METH_VARARGS,
    "Calls a function, during which SIGINT or the outer cancellable cancels the inner one." },
  { NULL },
};

static PyModuleDef definition = {
  PyModuleDef_HEAD_INIT,
  .m_name = "_ggml_gobject",
  .m_size = -1,
  .m_methods = functions,
};

PyMODINIT_FUNC PyInit__ggml_gobject (void);

PyMODINIT_FUNC
PyInit__ggml_gobject (void)
{
  return native_storage_init () ? PyModule_Create (&definition) : NULL;
}
