/* GPT-2's alphabet. The printable characters of Latin-1 stand for their own byte, and the other
 * bytes, in order, take the characters from U+0100 on. */
#pragma once

#include <glib.h>

static inline gunichar
ggo_byte_to_letter (guint8 byte)
{
  if (byte <= 0x20)
    return 0x100 + byte;
  if (byte >= 0x7f && byte <= 0xa0)
    return 0x121 + (byte - 0x7f);
  return byte == 0xad ? 0x143 : byte;
}

/* Returns -1 for a character outside the alphabet. */
static inline int
ggo_letter_to_byte (gunichar c)
{
  guint8 byte = c < 0x100 ? c : c <= 0x120 ? c - 0x100 : c < 0x143 ? c - 0x121 + 0x7f : 0xad;

  return ggo_byte_to_letter (byte) == c ? byte : -1;
}
