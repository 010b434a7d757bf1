/* libFuzzer's entry points, and mutations that keep a file's syntax whole. */
#include "fuzz.h"

#include <signal.h>
#include <stdlib.h>
#include <time.h>

/* A valid file may ask for hours of work, so a call is cancelled after this much CPU time. One
 * that does not stop then runs into libFuzzer's timeout. */
#define BUDGET (CLOCKS_PER_SEC / 10)
#define MAX_GROWTH 32

int LLVMFuzzerInitialize (int *argc, char ***argv);
int LLVMFuzzerTestOneInput (const guint8 *data, gsize size);
gsize LLVMFuzzerCustomMutator (guint8 *data, gsize size, gsize max_size, unsigned seed);
gsize LLVMFuzzerMutate (guint8 *data, gsize size, gsize max_size);

static const FuzzTarget *target;
static unsigned state;

static GMutex lock;
static GCancellable *running;
static clock_t deadline;

static gpointer
watch (gpointer data)
{
  while (TRUE)
    {
      g_usleep (50 * G_TIME_SPAN_MILLISECOND);
      g_mutex_lock (&lock);
      if (clock () > deadline)
        g_cancellable_cancel (running);
      g_mutex_unlock (&lock);
    }
  return NULL;
}

/* libFuzzer takes SIGUSR1 as a request to finish. */
static void
finish (int number)
{
  raise (SIGUSR1);
}

int
LLVMFuzzerInitialize (int *argc, char ***argv)
{
  signal (SIGXCPU, finish);
  target = fuzz_get_target ();
  g_thread_unref (g_thread_new ("watch", watch, NULL));
  return 0;
}

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  g_mutex_lock (&lock);
  g_clear_object (&running);
  running = g_cancellable_new ();
  deadline = clock () + BUDGET;
  g_mutex_unlock (&lock);

  target->run ((const char *) data, size, running);
  return 0;
}

static gsize
below (gsize limit)
{
  return (gsize) rand_r (&state) % limit;
}

/* A small number, or one next to a power of two, of either sign. */
static gint64
pick_number (void)
{
  static const int powers[] = { 7, 8, 10, 12, 15, 16, 20, 24, 30, 31, 32, 40, 48, 62, 63, 63 };
  guint64 value = below (2) ? below (10) : ((guint64) 1 << powers[below (16)]) + below (3) - 1;

  return (gint64) (below (5) ? value : -value);
}

static void
splice (GString *bytes, gsize start, gsize end, const GString *replacement)
{
  g_string_erase (bytes, (gssize) start, (gssize) (end - start));
  g_string_insert_len (bytes, (gssize) start, replacement->str, (gssize) replacement->len);
}

static void
mutate_freely (GString *bytes, gsize growth)
{
  gsize size = MAX (bytes->len, 1);

  g_string_set_size (bytes, size + growth);
  g_string_truncate (bytes, LLVMFuzzerMutate ((guint8 *) bytes->str, size, size + growth));
}

static gboolean
is_digit (char c)
{
  return g_ascii_isdigit (c);
}

static gboolean
is_in_word (char c)
{
  return strchr ("\"'{}[](),:|\n ", c) == NULL;
}

/* The first run of such characters from a random place on. */
static void
pick_run (const GString *text, gboolean (*belongs) (char c), gsize *start, gsize *end)
{
  for (*start = below (text->len + 1); *start < text->len && !belongs (text->str[*start]);)
    ++*start;
  while (*start > 0 && belongs (text->str[*start - 1]))
    --*start;
  for (*end = *start; *end < text->len && belongs (text->str[*end]);)
    ++*end;
}

/* Changes one number or word, or puts another word in its place. */
static void
mutate_text (GString *text)
{
  static const char *const others[] = { "null", "true", "[]",    "{}",     "\"\"", "[1,2]",
                                        "0.5",  "NaN",  "1e308", "1e-320", "\"a\"" };
  g_autoptr (GString) replacement = g_string_new (NULL);
  gsize kind = below (6), start, end;

  pick_run (text, kind < 3 ? is_digit : is_in_word, &start, &end);
  if (kind < 2)
    g_string_printf (replacement, "%" G_GINT64_FORMAT, pick_number ());
  else if (kind == 2)
    g_string_assign (replacement, others[below (G_N_ELEMENTS (others))]);
  else
    g_string_append_len (replacement, text->str + start, (gssize) (end - start));

  if (kind == 3)
    pick_run (text, is_in_word, &start, &end);
  else if (kind > 3)
    mutate_freely (replacement, MAX_GROWTH);
  splice (text, start, end, replacement);
}

/* Overwrites a field, which keeps all lengths. A small number is a byte with zeros after it. */
static void
mutate_binary (GString *bytes)
{
  gint64 number = GINT64_TO_LE (pick_number ());
  gsize width = (gsize) 1 << below (4);
  gsize at = below (bytes->len + 1);

  while (at + 4 < bytes->len && (bytes->str[at] == 0 || memcmp (bytes->str + at + 1, "\0\0", 3)))
    at++;
  memcpy (bytes->str + at, &number, MIN (width, bytes->len - at));
}

static gboolean
read_varint (const GString *bytes, gsize *at, guint64 *value)
{
  *value = 0;
  for (int shift = 0; shift < 64 && *at < bytes->len; shift += 7)
    {
      *value |= (guint64) (bytes->str[*at] & 0x7f) << shift;
      if ((bytes->str[(*at)++] & 0x80) == 0)
        return TRUE;
    }
  return FALSE;
}

static void
append_varint (GString *bytes, guint64 value)
{
  for (; value >= 0x80; value >>= 7)
    g_string_append_c (bytes, (char) (value | 0x80));
  g_string_append_c (bytes, (char) value);
}

typedef struct
{
  guint64 wire_type;
  gsize start, value, payload, end;
} Field;

/* Long fields are likelier. FALSE if @bytes is no message. */
static gboolean
pick_field (const GString *bytes, Field *picked)
{
  gsize wanted = below (MAX (bytes->len, 1));

  for (gsize at = 0; at < bytes->len;)
    {
      Field field = { .start = at };
      guint64 tag, length = 4;

      if (!read_varint (bytes, &at, &tag) || tag < 8)
        return FALSE;
      field.wire_type = tag & 7;
      field.value = at;
      if (field.wire_type != 5 &&
          ((field.wire_type & 5) != 0 || !read_varint (bytes, &at, &length)))
        return FALSE;
      field.payload = at;
      length = field.wire_type == 0 ? 0 : length;
      if (length > bytes->len - at)
        return FALSE;
      field.end = at += length;
      if (field.start <= wanted)
        *picked = field;
    }
  return bytes->len > 0;
}

/* Drops, repeats or changes one field at any depth, and mends the lengths around it. */
static void
mutate_protobuf (GString *bytes)
{
  g_autoptr (GString) replacement = g_string_new (NULL);
  g_autoptr (GString) payload = NULL;
  Field field = { 0 };

  if (!pick_field (bytes, &field))
    {
      gint64 number = GINT64_TO_LE (pick_number ());

      if (bytes->len > 0 && bytes->len % 8 == 0 && below (4))
        memcpy (bytes->str + 8 * below (bytes->len / 8), &number, 8);
      else
        mutate_freely (bytes, MAX_GROWTH);
      return;
    }

  if (below (16) == 0)
    {
      for (gsize copies = 2 * below (2); copies > 0; copies--)
        g_string_append_len (replacement, bytes->str + field.start,
                             (gssize) (field.end - field.start));
      splice (bytes, field.start, field.end, replacement);
      return;
    }

  payload = g_string_new_len (bytes->str + field.payload, (gssize) (field.end - field.payload));
  if (field.wire_type == 0)
    append_varint (replacement, (guint64) pick_number ());
  else if (field.wire_type == 5)
    mutate_freely (payload, 0);
  else
    {
      mutate_protobuf (payload);
      append_varint (replacement, payload->len);
    }
  g_string_append_len (replacement, payload->str, (gssize) payload->len);
  splice (bytes, field.value, field.end, replacement);
}

gsize
LLVMFuzzerCustomMutator (guint8 *data, gsize size, gsize max_size, unsigned seed)
{
  static void (*const mutators[]) (GString *) = {
    [FUZZ_SYNTAX_TEXT] = mutate_text,
    [FUZZ_SYNTAX_BINARY] = mutate_binary,
    [FUZZ_SYNTAX_PROTOBUF] = mutate_protobuf,
  };
  g_autoptr (GString) bytes = g_string_new_len ((const char *) data, (gssize) size);

  state = seed;
  if (below (4) == 0)
    return LLVMFuzzerMutate (data, size, max_size);

  mutators[target->syntax](bytes);
  size = MIN (bytes->len, max_size);
  memcpy (data, bytes->str, size);
  return size;
}
