#include "exporter/terminal/style.h"

#include <stdlib.h>
#include <unistd.h>

bool vkp_is_capable_terminal(int descriptor)
{
    const char *kind = getenv("TERM");
    return isatty(descriptor) && kind && *kind && strcmp(kind, "dumb") != 0;
}

bool vkp_wants_colour(int descriptor)
{
    const char *refusal = getenv("NO_COLOR");
    return !(refusal && *refusal) && vkp_is_capable_terminal(descriptor);
}

void vkp_page_style(vkp_page *page, vkp_style style)
{
    if (page->has_colour)
        vkp_buffer_print(&page->text, "\033[%dm", (int)style);
}

void vkp_page_add(vkp_page *page, vkp_style style, const char *text)
{
    vkp_page_style(page, style);
    vkp_buffer_add_text(&page->text, text);
    vkp_page_style(page, VKP_PLAIN);
}

vkp_figure vkp_count_figure(double count)
{
    vkp_figure figure;
    if (count < 1e7) {
        snprintf(figure.text, sizeof figure.text, count < 100 ? "%.3g" : "%.0f", count);
        return figure;
    }
    const char *prefix = "MGTPE";
    for (count /= 1e6; count >= 999.5 && prefix[1]; prefix++)
        count /= 1000;
    snprintf(figure.text, sizeof figure.text, "%.3g %c", count, *prefix);
    return figure;
}

vkp_figure vkp_share_figure(double share)
{
    vkp_figure figure;
    snprintf(figure.text, sizeof figure.text, "%.*f%%", share < 9.9995, share * 100);
    return figure;
}
