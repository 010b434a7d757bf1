/* The parser. Values gather on a stack until their container closes, and then move side by side
 * into the document's blocks: indexing is direct, and freeing takes one call a megabyte. */
#include "ggml-gobject/formats/json/ggo-json-private.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/base/ggo-memory-private.h"
#include "ggml-gobject/core/call/ggo-discard-private.h"
#include "ggml-gobject/formats/io/ggo-model-file-private.h"
#include "ggml-gobject/formats/io/ggo-text-file-private.h"

#include <math.h>
#include <string.h>

#define BLOCK_SIZE ((gsize) 1 << 20)
#define POLL_BYTES 65536
#define MAX_NUMBER_LENGTH 1023
G_STATIC_ASSERT (MAX_NUMBER_LENGTH == 1023); /* as a message says */

/* AddressSanitizer sees an overrun only at the end of a block. */
#ifdef __SANITIZE_ADDRESS__
#define SHARES_BLOCKS FALSE
#else
#define SHARES_BLOCKS TRUE
#endif

struct _GgoJsonDocument
{
  GgoJson root;
  GPtrArray *blocks;
};

typedef struct
{
  const char *start, *p, *end;
  const char *polled;
  GgoJsonDocument *document;
  char *room;
  gsize room_size;
  GgoJson *stack;
  gsize stack_length, stack_capacity;
  gsize n_values;
  GCancellable *cancellable;
  GError **error;
} Parser;

static gboolean
fail (Parser *parser, GgoError code, const char *problem)
{
  gsize line = 1, column = 1;

  for (const char *p = parser->start; p < parser->p; p++)
    if (*p == '\n')
      {
        line++;
        column = 1;
      }
    else if ((*p & 0xc0) != 0x80)
      column++;
  if (code == GGO_ERROR_MALFORMED && parser->p == parser->end)
    problem = parser->p == parser->start ? _ ("the text is empty") : _ ("the text is truncated");
  g_set_error (parser->error, GGO_ERROR, code, _ ("Cannot read JSON at line %zu, column %zu: %s"),
               line, column, problem);
  return FALSE;
}

static gboolean
keep_going (Parser *parser, const char *position)
{
  if (G_LIKELY (position - parser->polled < POLL_BYTES))
    return TRUE;
  parser->polled = position;
  return !g_cancellable_set_error_if_cancelled (parser->cancellable, parser->error);
}

static gpointer
allocate (Parser *parser, gsize size)
{
  if (SHARES_BLOCKS)
    size = (size + 7) & ~(gsize) 7;
  if (size > parser->room_size)
    {
      gsize usual = SHARES_BLOCKS ? MIN (BLOCK_SIZE, 4 * (gsize) (parser->end - parser->start)) : 0;
      gboolean own_block = size > usual / 4;
      char *block =
          ggo_memory_allocate (own_block ? size : usual, N_ ("JSON values"), parser->error);

      if (block == NULL)
        return NULL;
      g_ptr_array_add (parser->document->blocks, block);
      if (own_block)
        return block;
      parser->room = block;
      parser->room_size = usual;
    }
  parser->room += size;
  parser->room_size -= size;
  return parser->room - size;
}

static gboolean
push (Parser *parser, GgoJson value)
{
  if (++parser->n_values > GGO_JSON_MAX_VALUES)
    return fail (parser, GGO_ERROR_LIMIT, _ ("more values than the limit of 16777216"));
  if (parser->stack_length == parser->stack_capacity)
    {
      gsize capacity = MAX (64, 2 * parser->stack_capacity);
      GgoJson *stack;

      if (!ggo_memory_check (capacity * sizeof *stack, N_ ("JSON values"), parser->error))
        return FALSE;
      stack = g_try_renew (GgoJson, parser->stack, capacity);
      if (stack == NULL)
        return fail (parser, GGO_ERROR_NO_MEMORY, _ ("out of memory"));
      parser->stack = stack;
      parser->stack_capacity = capacity;
    }
  parser->stack[parser->stack_length++] = value;
  return keep_going (parser, parser->p);
}

/* Skips white space and returns the next byte, or 0 at the end. */
static char
peek (Parser *parser)
{
  const char *p = parser->p;

  while (p < parser->end && (*p == ' ' || *p == '\n' || *p == '\r' || *p == '\t'))
    p++;
  parser->p = p;
  return p < parser->end ? *p : '\0';
}

static gboolean
skip_word (Parser *parser, const char *word)
{
  gsize length = strlen (word);

  if ((gsize) (parser->end - parser->p) < length || memcmp (parser->p, word, length) != 0)
    return FALSE;
  parser->p += length;
  return TRUE;
}

/* The value of the \uXXXX at @p, or -1. */
static int
read_code_unit (const char *p, const char *end)
{
  int unit = 0;

  if (end - p < 6 || p[0] != '\\' || p[1] != 'u')
    return -1;
  for (int i = 2; i < 6; i++)
    {
      if (!g_ascii_isxdigit (p[i]))
        return -1;
      unit = unit * 16 + g_ascii_xdigit_value (p[i]);
    }
  return unit;
}

/* Returns how many bytes it wrote, or 0 for a bad escape. */
static int
unescape (Parser *parser, const char *end, char *out)
{
  static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
  const char *letter = memchr (letters, parser->p[1], sizeof letters - 1);
  int unit = read_code_unit (parser->p, end), low;

  if (letter != NULL)
    {
      parser->p += 2;
      *out = meanings[letter - letters];
      return 1;
    }
  if (unit < 0)
    return 0;
  parser->p += 6;
  low = read_code_unit (parser->p, end);
  if (unit >= 0xd800 && unit < 0xdc00 && low >= 0xdc00 && low < 0xe000)
    {
      parser->p += 6;
      unit = 0x10000 + ((unit - 0xd800) << 10) + (low - 0xdc00);
    }
  return g_unichar_to_utf8 (g_unichar_validate (unit) ? unit : 0xfffd, out);
}

static gboolean
parse_string (Parser *parser)
{
  const char *end = ++parser->p;
  char *string, *out;

  while (end < parser->end && *end != '"' && (guchar) *end >= 0x20)
    {
      end += *end == '\\' && end + 1 < parser->end ? 2 : 1;
      if (!keep_going (parser, end))
        return FALSE;
    }
  if (end == parser->end || *end != '"')
    {
      parser->p = end;
      return fail (parser, GGO_ERROR_MALFORMED, _ ("a control character in a string"));
    }
  string = out = allocate (parser, end - parser->p + 1);
  if (string == NULL)
    return FALSE;

  parser->polled = MIN (parser->polled, parser->p);
  while (parser->p < end)
    {
      int length = 1;

      if (*parser->p == '\\')
        {
          length = unescape (parser, end, out);
          if (length == 0)
            return fail (parser, GGO_ERROR_MALFORMED, _ ("an invalid escape"));
        }
      else if ((guchar) *parser->p < 0x80)
        *out = *parser->p++;
      else
        {
          if (g_utf8_get_char_validated (parser->p, end - parser->p) > 0x10ffff)
            return fail (parser, GGO_ERROR_MALFORMED, _ ("a string is not UTF-8"));
          length = (int) (g_utf8_next_char (parser->p) - parser->p);
          memcpy (out, parser->p, length);
          parser->p += length;
        }
      out += length;
      if (!keep_going (parser, parser->p))
        return FALSE;
    }
  *out = '\0';
  parser->p++;
  return push (parser, (GgoJson){ GGO_JSON_STRING, out - string, .string = string });
}

static gboolean
skip_digits (Parser *parser)
{
  const char *start = parser->p;

  while (parser->p < parser->end && g_ascii_isdigit (*parser->p))
    parser->p++;
  return parser->p > start;
}

static gboolean
parse_number (Parser *parser)
{
  const char *start = parser->p, *digits, *digits_end;
  gboolean negative = skip_word (parser, "-"), fits;
  char copy[MAX_NUMBER_LENGTH + 1];
  guint64 magnitude = 0;

  if (skip_word (parser, "Infinity"))
    return push (parser, (GgoJson){ GGO_JSON_DOUBLE, .number = negative ? -INFINITY : INFINITY });
  digits = parser->p;
  if (!skip_word (parser, "0") && !skip_digits (parser))
    return fail (parser, GGO_ERROR_MALFORMED, _ ("expected a value"));
  digits_end = parser->p;
  if (skip_word (parser, ".") && !skip_digits (parser))
    return fail (parser, GGO_ERROR_MALFORMED, _ ("expected a digit"));
  if (skip_word (parser, "e") || skip_word (parser, "E"))
    {
      if (!skip_word (parser, "+"))
        skip_word (parser, "-");
      if (!skip_digits (parser))
        return fail (parser, GGO_ERROR_MALFORMED, _ ("expected a digit"));
    }

  /* Nineteen digits cannot overflow the unsigned sum. */
  fits = parser->p == digits_end && digits_end - digits <= 19;
  for (const char *p = digits; fits && p < digits_end; p++)
    magnitude = magnitude * 10 + (*p - '0');
  if (fits && magnitude <= (guint64) G_MAXINT64 + negative)
    return push (parser, (GgoJson){ GGO_JSON_INTEGER,
                                    .integer = (gint64) (negative ? -magnitude : magnitude) });

  if (parser->p - start > MAX_NUMBER_LENGTH)
    return fail (parser, GGO_ERROR_LIMIT, _ ("a number longer than the limit of 1023 characters"));
  memcpy (copy, start, parser->p - start);
  copy[parser->p - start] = '\0';
  return push (parser, (GgoJson){ GGO_JSON_DOUBLE, .number = g_ascii_strtod (copy, NULL) });
}

/* Replaces the stack's values from @base on with their container. */
static gboolean
close_container (Parser *parser, GgoJsonType type, gsize base)
{
  const gsize step = BLOCK_SIZE / sizeof (GgoJson);
  gsize count = parser->stack_length - base;
  GgoJson *children = NULL;

  if (count > 0 && (children = allocate (parser, count * sizeof (GgoJson))) == NULL)
    return FALSE;
  for (gsize i = 0; i < count; i += step)
    {
      if (i > 0 && g_cancellable_set_error_if_cancelled (parser->cancellable, parser->error))
        return FALSE;
      memcpy (children + i, parser->stack + base + i, MIN (step, count - i) * sizeof (GgoJson));
    }
  parser->stack_length = base;
  parser->p++;
  return push (
      parser, (GgoJson){ type, type == GGO_JSON_OBJECT ? count / 2 : count, .children = children });
}

static gboolean
parse_key (Parser *parser)
{
  if (peek (parser) != '"')
    return fail (parser, GGO_ERROR_MALFORMED, _ ("expected a key in quotes"));
  if (!parse_string (parser))
    return FALSE;
  if (peek (parser) != ':')
    return fail (parser, GGO_ERROR_MALFORMED, _ ("expected a colon"));
  parser->p++;
  return TRUE;
}

static gboolean parse_value (Parser *parser, int depth);

static gboolean
parse_container (Parser *parser, GgoJsonType type, int depth)
{
  char closer = type == GGO_JSON_OBJECT ? '}' : ']';
  gsize base = parser->stack_length;

  if (depth > GGO_JSON_MAX_DEPTH)
    return fail (parser, GGO_ERROR_LIMIT, _ ("nested deeper than the limit of 128"));
  parser->p++;
  while (peek (parser) != closer)
    {
      if (parser->stack_length > base && !skip_word (parser, ","))
        return fail (parser, GGO_ERROR_MALFORMED, _ ("expected a comma or a closing bracket"));
      if ((type == GGO_JSON_OBJECT && !parse_key (parser)) || !parse_value (parser, depth))
        return FALSE;
    }
  return close_container (parser, type, base);
}

static gboolean
parse_value (Parser *parser, int depth)
{
  char first = peek (parser);

  if (first == '"')
    return parse_string (parser);
  if (first == '{' || first == '[')
    return parse_container (parser, first == '{' ? GGO_JSON_OBJECT : GGO_JSON_ARRAY, depth + 1);
  if (skip_word (parser, "true") || skip_word (parser, "false"))
    return push (parser, (GgoJson){ GGO_JSON_BOOLEAN, .integer = first == 't' });
  if (skip_word (parser, "null"))
    return push (parser, (GgoJson){ .type = GGO_JSON_NULL });
  if (skip_word (parser, "NaN"))
    return push (parser, (GgoJson){ GGO_JSON_DOUBLE, .number = NAN });
  return parse_number (parser);
}

static gboolean
check_size (guint64 size, GError **error)
{
  if (size > GGO_JSON_MAX_SIZE)
    g_set_error_literal (error, GGO_ERROR, GGO_ERROR_LIMIT,
                         _ ("The JSON text is larger than the limit of 256 MiB"));
  return size <= GGO_JSON_MAX_SIZE;
}

GgoJsonDocument *
ggo_json_parse (const char *text, gsize length, GCancellable *cancellable, GError **error)
{
  g_autoptr (GgoJsonDocument) document = g_new0 (GgoJsonDocument, 1);
  Parser parser = { .document = document, .cancellable = cancellable, .error = error };
  gboolean ok;

  document->blocks = g_ptr_array_new_with_free_func (g_free);
  if (!check_size (length, error) || g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;
  parser.p = length > 0 ? text : "";
  parser.end = parser.p + length;
  skip_word (&parser, "\xef\xbb\xbf");
  parser.start = parser.polled = parser.p;

  ok = parse_value (&parser, 0);
  if (ok && (peek (&parser) != '\0' || parser.p < parser.end))
    ok = fail (&parser, GGO_ERROR_MALFORMED, _ ("more text after the value"));
  if (ok)
    document->root = parser.stack[0];
  g_free (parser.stack);
  return ok ? g_steal_pointer (&document) : NULL;
}

const GgoJson *
ggo_json_document_get_root (const GgoJsonDocument *document)
{
  return document != NULL ? &document->root : NULL;
}

void
ggo_json_document_free (GgoJsonDocument *document)
{
  g_ptr_array_unref (document->blocks);
  g_free (document);
}

GgoJsonDocument *
ggo_json_load (GFile *file, GCancellable *cancellable, GError **error)
{
  g_autoptr (GBytes) text = ggo_text_file_read (file, GGO_JSON_MAX_SIZE, cancellable, error);
  GgoJsonDocument *document;

  if (text == NULL)
    return NULL;
  document =
      ggo_json_parse (g_bytes_get_data (text, NULL), g_bytes_get_size (text), cancellable, error);
  ggo_discard (g_steal_pointer (&text), (GDestroyNotify) g_bytes_unref, cancellable);
  if (document == NULL)
    ggo_model_file_prefix_error (error, file);
  return document;
}
