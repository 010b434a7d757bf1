/* What libsndfile does not make of the headers that recorders, taggers and cutters leave. */
#pragma once

#include <glib.h>

#define GGO_ID3_HEADER_SIZE 10
#define GGO_WAV_CHUNK_HEADER_SIZE 8

/* Holds the end of a cut MP3 frame, and enough whole ones to be sure of them. */
#define GGO_MP3_PROBE_SIZE 16384

/* The size of the ID3 tag that begins with @header, or 0 if none does. */
gint64 ggo_id3_measure (const guint8 header[GGO_ID3_HEADER_SIZE]);

/* Where MP3 frames follow each other in @bytes, which may begin within one; or -1. */
gssize ggo_mp3_find_frames (const guint8 *bytes, gsize size);

/* Whether @header begins a tag, or a chunk that fits into @room bytes, and so no samples. */
gboolean ggo_wav_is_metadata (const guint8 header[GGO_WAV_CHUNK_HEADER_SIZE], gint64 room);
