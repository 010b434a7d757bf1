/* Optional libraries are linked to modules, which are loaded on first use. */
#pragma once

#include <glib.h>

/* The path of the module @name, or NULL. It lies beside the back ends' modules, or in @build_folder
 * below the library in a build tree. */
char *ggo_module_find (const char *name, const char *build_folder);

/* Loads a module for good, and gives the address of @symbol. If that fails, @problem is the dynamic
 * linker's message, which lasts until its next call. */
gconstpointer ggo_module_load (const char *path, const char *symbol, const char **problem);
