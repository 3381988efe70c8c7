#include "exporter/http/negotiation.h"

#include <sys/param.h>

typedef struct span {
    const char *text;
    size_t length;
} span;

static span span_of(const char *text)
{
    return (span){text ? text : "", text ? strlen(text) : 0};
}

/* Takes what stands before the next separator, without the blanks and quotes around it. */
static span take(span *rest, char separator)
{
    const char *end = memchr(rest->text, separator, rest->length);
    span item = {rest->text, end ? (size_t)(end - rest->text) : rest->length};
    size_t taken = item.length + (end != NULL);
    *rest = (span){rest->text + taken, rest->length - taken};
    while (item.length && strchr(" \t\"", item.text[0]))
        item = (span){item.text + 1, item.length - 1};
    while (item.length && strchr(" \t\"", item.text[item.length - 1]))
        item.length--;
    return item;
}

static bool equals(span a, span b)
{
    return a.length == b.length && !strncasecmp(a.text, b.text, a.length);
}

/* Its text is NULL if there is no such parameter. */
static span parameter(span item, const char *name)
{
    for (take(&item, ';'); item.length;) {
        span pair = take(&item, ';');
        if (equals(take(&pair, '='), span_of(name)))
            return take(&pair, ';');
    }
    return (span){0};
}

/* An item's `q`, in thousandths. */
static int quality(span item)
{
    span value = parameter(item, "q");
    if (!value.length || value.text[0] == '1')
        return 1000;
    int thousandths = 0;
    take(&value, '.');
    for (size_t i = 0; i < 3; i++) {
        int digit = i < value.length ? value.text[i] - '0' : 0;
        thousandths = thousandths * 10 + MIN(MAX(digit, 0), 9);
    }
    return thousandths;
}

/* 0 if a media range leaves out a content type; else the more exactly it names it, the higher. */
static int precision(span range, span offered)
{
    span rest = range, wanted = take(&rest, ';');
    rest = offered;
    span type = take(&rest, ';');
    if (!equals(wanted, type)) {
        span major = take(&wanted, '/');
        if (!equals(wanted, span_of("*")))
            return 0;
        return equals(major, span_of("*")) ? 1 : equals(major, take(&type, '/')) ? 2 : 0;
    }
    static const char *const telling[] = {"version", "proto", "encoding"};
    int result = 3;
    for (size_t i = 0; i < sizeof telling / sizeof *telling; i++) {
        span value = parameter(range, telling[i]);
        if (value.text && !equals(value, parameter(offered, telling[i])))
            return 0;
        result += value.text != NULL;
    }
    return result;
}

/* By quality, then named before matched by a wildcard, then earlier before later. */
static long rank(const char *accept, const char *content_type, span *deciding)
{
    int best_precision = 0;
    long result = 0;
    span rest = span_of(accept);
    for (int place = 255; rest.length && place; place--) {
        span range = take(&rest, ',');
        int found = precision(range, span_of(content_type));
        if (found > best_precision) {
            best_precision = found;
            *deciding = range;
            result = quality(range) ? quality(range) * 1024L + MIN(found, 3) * 256L + place : 0;
        }
    }
    return result;
}

const vkp_format *vkp_negotiate_format(const vkp_format *first, const char *accept)
{
    const vkp_format *best = first;
    span range;
    for (const vkp_format *at = first + 1; at->path && !strcmp(at->path, first->path); at++) {
        if (rank(accept, at->content_type, &range) > rank(accept, best->content_type, &range))
            best = at;
    }
    return best;
}

const char *vkp_negotiate_content_type(const vkp_format *format, const char *accept)
{
    span range = span_of("");
    rank(accept, format->content_type, &range);
    span escaping = parameter(range, "escaping");
    if (format->write != vkp_write_openmetrics || !escaping.text)
        return format->content_type;
    /* Our names are the same under these two schemes, and the others would change them. */
    return equals(escaping, span_of("allow-utf-8")) ? VKP_OPENMETRICS_TYPE "; escaping=allow-utf-8"
                                                    : VKP_OPENMETRICS_TYPE "; escaping=underscores";
}

bool vkp_negotiate_gzip(const char *accept_encoding)
{
    bool takes_any = false;
    for (span rest = span_of(accept_encoding); rest.length;) {
        span item = take(&rest, ','), parameters = item, coding = take(&parameters, ';');
        if (equals(coding, span_of("gzip")) || equals(coding, span_of("x-gzip")))
            return quality(item);
        if (equals(coding, span_of("*")))
            takes_any = quality(item);
    }
    return takes_any;
}
