/* The few things that the Python override cannot do through introspection. */
#pragma once

#define Py_LIMITED_API 0x030b0000
#include <Python.h>

#include <ggml-gobject/ggml-gobject.h>

/* The instance of @type that a PyGObject wrapper holds, or NULL with an exception set. */
gpointer native_unwrap (PyObject *wrapper, GType type);

/* Raises @error as a GLib.Error, and returns NULL. */
PyObject *native_raise (const GError *error);

gboolean native_storage_init (void);
PyObject *native_new_tensor (PyObject *module, PyObject *args);
PyObject *native_peek (PyObject *module, PyObject *wrapper);

PyObject *native_relabel_bfloat16 (PyObject *module, PyObject *args);

PyObject *native_query_context (PyObject *module, PyObject *unused);

PyObject *native_call_interruptibly (PyObject *module, PyObject *args);
