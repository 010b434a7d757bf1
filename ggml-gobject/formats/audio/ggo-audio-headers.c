#include "ggml-gobject/formats/audio/ggo-audio-headers-private.h"

#include <string.h>

#define MP3_HEADER_SIZE 4
#define MP3_MAX_FRAME_SIZE 1441

/* In a file of gigabytes, any four bytes of samples would pass for the size of a chunk. */
#define WAV_MAX_METADATA_SIZE (16 << 20)

/* Other data has a header by chance, but not so many in a row. */
#define MP3_N_SURE_FRAMES 8

gint64
ggo_id3_measure (const guint8 header[GGO_ID3_HEADER_SIZE])
{
  gint64 size = 0;

  if (memcmp (header, "ID3", 3) != 0)
    return 0;
  for (int i = 6; i < GGO_ID3_HEADER_SIZE; i++)
    size = size << 7 | (header[i] & 0x7f);
  return GGO_ID3_HEADER_SIZE + size;
}

/* The size of the frame of layer III that begins with @header, or 0 if none does. */
static gsize
measure_mp3_frame (const guint8 header[MP3_HEADER_SIZE])
{
  /* Kilobits a second, for the half and quarter rates and for the full ones. */
  static const guint16 bit_rates[2][16] = {
    { 0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160 },
    { 0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320 },
  };
  static const guint16 full_rates[4] = { 44100, 48000, 32000 };
  int version = header[1] >> 3 & 3; /* 3 has the full rates, 2 half of them and 0 a quarter */
  gsize bit_rate = bit_rates[version == 3][header[2] >> 4], rate = full_rates[header[2] >> 2 & 3];

  if (header[0] != 0xff || (header[1] & 0xe6) != 0xe2 || version == 1 || bit_rate == 0 || rate == 0)
    return 0;
  return (version == 0 ? 288000 : 144000) * bit_rate / rate + (header[2] >> 1 & 1);
}

gssize
ggo_mp3_find_frames (const guint8 *bytes, gsize size)
{
  for (gsize start = 0; start < MP3_MAX_FRAME_SIZE; start++)
    {
      gsize frame_size = 1;
      int n_frames = 0;

      for (gsize at = start; at + MP3_HEADER_SIZE <= size && frame_size > 0; at += frame_size)
        if ((frame_size = measure_mp3_frame (bytes + at)) > 0 && ++n_frames == MP3_N_SURE_FRAMES)
          return (gssize) start;
    }
  return -1;
}

gboolean
ggo_wav_is_metadata (const guint8 header[GGO_WAV_CHUNK_HEADER_SIZE], gint64 room)
{
  guint32 size;

  if (memcmp (header, "ID3", 3) == 0 || memcmp (header, "TAG", 3) == 0 ||
      memcmp (header, "APETAGEX", 8) == 0)
    return TRUE;

  for (int i = 0; i < 4; i++)
    if (!g_ascii_isprint (header[i]))
      return FALSE;
  memcpy (&size, header + 4, sizeof size);
  return GUINT32_FROM_LE (size) <= MIN (room - GGO_WAV_CHUNK_HEADER_SIZE, WAV_MAX_METADATA_SIZE);
}
