#include "base/cgroup.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOUNT "/sys/fs/cgroup"
#define SPACE " \t\n"

/* Tests describe another machine with a folder that stands for the root. */
static FILE *
open_file (const char *folder, const char *name)
{
  const char *root = getenv ("GGML_GOBJECT_SYSTEM_ROOT");
  char path[PATH_MAX];
  int length = snprintf (path, sizeof path, "%s%s/%s", root ? root : "", folder, name);

  return length < PATH_MAX ? fopen (path, "re") : NULL;
}

int64_t
gge_system_read (const char *folder, const char *name, const char *key, int index, int64_t fallback)
{
  FILE *file = open_file (folder, name);
  size_t length = strlen (key);
  char line[256], *word = line;
  bool found = false;

  if (!file)
    return fallback;
  while (!found && fgets (line, sizeof line, file))
    found = strncmp (line, key, length) == 0 && (length == 0 || strchr (SPACE, line[length]));
  fclose (file);
  if (!found)
    return fallback;

  for (int i = 0; i < index; i++)
    {
      word += strcspn (word, SPACE);
      word += strspn (word, SPACE);
    }
  return *word >= '0' && *word <= '9' ? strtoll (word, NULL, 10) : fallback;
}

static bool
lists (char *controllers, const char *controller)
{
  for (const char *name; (name = strsep (&controllers, ","));)
    if (strcmp (name, controller) == 0)
      return true;
  return false;
}

void
gge_cgroup_foreach (const char *controller,
                    void (*visit) (const char *folder, void *data),
                    void *data)
{
  FILE *groups = open_file ("/proc/self", "cgroup");
  char line[PATH_MAX / 2], folder[PATH_MAX];

  if (!groups)
    return;

  /* Lines read "0::GROUP" in version 2, and "ID:CONTROLLERS:GROUP" in version 1. */
  while (fgets (line, sizeof line, groups))
    {
      char *rest = line, *controllers, *group;
      size_t mount_length;

      strsep (&rest, ":");
      controllers = strsep (&rest, ":");
      group = strsep (&rest, "\n");
      if (!group || group[0] != '/')
        continue;

      if (controllers[0] == '\0')
        snprintf (folder, sizeof folder, MOUNT);
      else if (lists (controllers, controller))
        snprintf (folder, sizeof folder, MOUNT "/%s", controller);
      else
        continue;

      mount_length = strlen (folder);
      snprintf (folder + mount_length, sizeof folder - mount_length, "%s", group[1] ? group : "");
      for (; strlen (folder) >= mount_length; *strrchr (folder, '/') = '\0')
        visit (folder, data);
    }
  fclose (groups);
}
