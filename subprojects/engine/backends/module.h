/* What the engine and a module agree on. A module is a shared object that links one library. It
 * uses nothing of the engine, and exports one function. */
#pragma once

/* Starts the table of each module. */
typedef struct
{
  const char *engine_version; /* GGE_VERSION */
  const char *(*get_version) (void);
  const char *(*get_features) (void);
  int max_callers; /* threads that may be inside the library at once */
} GgeModule;

/* Returns NULL, and says why in @problem, if the library is of no use. Thread-safe. */
__attribute__ ((visibility ("default"))) const GgeModule *gge_module_open (const char **problem);
