/* Colour, and numbers as people read them. */
#ifndef VKP_EXPORTER_TERMINAL_STYLE_H
#define VKP_EXPORTER_TERMINAL_STYLE_H

#include "exporter/formats/buffer.h"
#include "profile/reports.h"

/* The values are those of the terminal's escape sequence. */
typedef enum vkp_style {
    VKP_PLAIN = 0,
    VKP_BOLD = 1,
    VKP_DIM = 2,
    VKP_RED = 31,
    VKP_GREEN = 32,
    VKP_YELLOW = 33,
    VKP_CYAN = 36
} vkp_style;

/* Text on its way to a stream. */
typedef struct vkp_page {
    vkp_buffer text;
    bool has_colour;
} vkp_page;

/* Whether a descriptor is a terminal that can do more than print lines. */
bool vkp_is_capable_terminal(int descriptor);

/* The same, unless NO_COLOR is set. */
bool vkp_wants_colour(int descriptor);

/* Starts a style, which VKP_PLAIN ends. It does nothing on a page without colour. */
void vkp_page_style(vkp_page *page, vkp_style style);

/* Adds text in a style. */
void vkp_page_add(vkp_page *page, vkp_style style, const char *text);

/* Whole up to ten million, and then to three digits: `12.3 M`. */
vkp_figure vkp_count_figure(double count);

/* 0.123 as `12.3%`. */
vkp_figure vkp_share_figure(double share);

static inline const char *vkp_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
