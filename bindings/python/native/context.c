/* g_main_context_query() fills an array of the caller's, which introspection cannot provide. */
#include "native.h"

PyObject *
native_query_context (PyObject *module, PyObject *unused)
{
  g_autoptr (GMainContext) context = g_main_context_ref_thread_default ();
  g_autofree GPollFD *fds = NULL;
  PyObject *list;
  int priority, timeout, n_fds = 0, capacity;

  if (!g_main_context_acquire (context))
    return PyErr_Format (PyExc_RuntimeError, "Another thread owns the main context");

  g_main_context_prepare (context, &priority);
  do
    {
      capacity = MAX (n_fds, 4);
      fds = g_renew (GPollFD, fds, capacity);
      n_fds = g_main_context_query (context, priority, &timeout, fds, capacity);
    }
  while (n_fds > capacity);
  g_main_context_release (context);

  list = PyList_New (n_fds);
  for (int i = 0; list != NULL && i < n_fds; i++)
    {
      PyObject *pair = Py_BuildValue ("(ii)", fds[i].fd, fds[i].events);

      if (pair == NULL || PyList_SetItem (list, i, pair) < 0)
        Py_CLEAR (list);
    }
  return Py_BuildValue ("(Ni)", list, timeout);
}
