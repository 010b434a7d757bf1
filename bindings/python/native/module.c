#include "native.h"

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
