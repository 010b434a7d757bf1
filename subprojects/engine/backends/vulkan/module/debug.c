/* Tests change the variable as they go. Reading the environment races with a host that sets it, so
 * that is done only if the variable was there at the start. docs/gpu.md lists the switches. */
#include "backends/vulkan/module/private.h"

#include <stdlib.h>
#include <string.h>

#define VARIABLE "GGML_GOBJECT_VULKAN_DEBUG"

static bool is_enabled;

void
gge_vk_debug_init (void)
{
  is_enabled = secure_getenv (VARIABLE) != NULL;
}

const char *
gge_vk_debug_find (const char *name)
{
  for (const char *item = is_enabled ? secure_getenv (VARIABLE) : NULL; item;
       item = strchr (item, ','))
    {
      item += *item == ',';
      if (strncmp (item, name, strlen (name)) == 0)
        return item + strlen (name);
    }
  return NULL;
}

uint64_t
gge_vk_debug_get_number (const char *name, uint64_t fallback)
{
  const char *value = gge_vk_debug_find (name);

  return value ? strtoull (value, NULL, 10) : fallback;
}

/* Chances are counted from when the variable last changed. */
bool
gge_vk_debug_is_due (Fault fault)
{
  static const char *const names[N_FAULTS] = { "lose=", "drop=", "fail=" };
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static uint64_t counts[N_FAULTS], last_text;
  const char *text = gge_vk_debug_find ("");
  uint64_t hash;
  bool is_due;

  if (!text)
    return false;

  pthread_mutex_lock (&lock);
  hash = gge_vk_hash (0, text, strlen (text));
  if (hash != last_text)
    memset (counts, 0, sizeof counts);
  last_text = hash;
  is_due = ++counts[fault] == gge_vk_debug_get_number (names[fault], 0);
  pthread_mutex_unlock (&lock);
  return is_due;
}
