/* Between Python's objects and exceptions, and GLib's. */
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
