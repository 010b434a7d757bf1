/* An Earley parser over bytes, which remembers what it has worked out.
 *
 * A state is all that the text so far means for the text to come. Equal states have one number, so
 * the parser turns into a table as it is used, and to try a byte or to take it back costs a lookup.
 * Every state but GGO_CHART_DEAD can be completed. Once @work has failed, results mean nothing,
 * and the chart stays sound. */
#pragma once

#include "ggml-gobject/text/grammar/rules/ggo-rules-private.h"

#define GGO_CHART_UNKNOWN 0
#define GGO_CHART_DEAD 1
#define GGO_CHART_START 2

typedef struct
{
  guint32 *row;   /* the next state for each byte, as far as it is known */
  guint32 follow; /* the state of the terminals that may start here, once it is known */
  guint8 may_end;
  guint8
      was_left; /* it gets a row only the second time, since a long text leaves most states once */
} GgoChartState;

typedef struct
{
  GArray *states; /* of GgoChartState */

  GgoRules *rules;
  GgoInterner items, columns;
  GPtrArray *row_blocks;
  gsize n_rows;
  GArray *new_items, *new_entries;
} GgoChart;

GgoChart *ggo_chart_new (GgoRules *rules);
void ggo_chart_free (GgoChart *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgoChart, ggo_chart_free)

/* A chart with nothing but what @states need. They get their new numbers. */
GgoChart *ggo_chart_extract (GgoChart *self, guint32 *states, gsize n_states, GgoWork *work);
gsize ggo_chart_get_byte_size (const GgoChart *self);

guint32 ggo_chart_compute_step (GgoChart *self, guint32 state, guint byte, GgoWork *work);

static inline guint32
ggo_chart_step (GgoChart *self, guint32 state, guint byte, GgoWork *work)
{
  guint32 next = g_array_index (self->states, GgoChartState, state).row[byte];

  return G_LIKELY (next != GGO_CHART_UNKNOWN) ? next
                                              : ggo_chart_compute_step (self, state, byte, work);
}

guint32 ggo_chart_step_token (GgoChart *self, guint32 state, gint32 token, GgoWork *work);

/* What can come next. */
typedef struct
{
  gboolean may_end;
  gboolean takes_text;
  guint32 room; /* as ggo_terminal_measure_room() */
  gboolean room_is_exact;
} GgoProspect;

/* Also adds the control tokens that can come next to @tokens, unless that is NULL. */
GgoProspect ggo_chart_survey (GgoChart *self, guint32 state, GArray *tokens, GgoWork *work);
