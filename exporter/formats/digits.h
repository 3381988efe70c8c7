/*
 * Decimal integers, which are exact, follow no locale, and take a tenth of printf's time. Each
 * function returns the end of what it wrote, with no zero byte after it.
 */
#ifndef VKP_EXPORTER_FORMATS_DIGITS_H
#define VKP_EXPORTER_FORMATS_DIGITS_H

#include <stdint.h>
#include <string.h>

#define VKP_INTEGER_MAX_BYTES 20

/* Writes the last `count` digits of a number, two at a time. */
static inline char *vkp_put_digits(char *at, uint64_t value, int count)
{
#define TENS(d) d "0" d "1" d "2" d "3" d "4" d "5" d "6" d "7" d "8" d "9"
    static const char pairs[] = TENS("0") TENS("1") TENS("2") TENS("3") TENS("4") TENS("5")
        TENS("6") TENS("7") TENS("8") TENS("9");
#undef TENS
    int left = count;
    for (; left >= 2; left -= 2, value /= 100)
        memcpy(at + left - 2, pairs + value % 100 * 2, 2);
    if (left)
        *at = (char)('0' + value % 10);
    return at + count;
}

static inline char *vkp_put_integer(char *at, uint64_t value)
{
    int count = 1;
    for (uint64_t power = 10; count < VKP_INTEGER_MAX_BYTES && value >= power; power *= 10)
        count++;
    return vkp_put_digits(at, value, count);
}

static inline char *vkp_put_signed(char *at, int64_t value)
{
    *at = '-';
    return vkp_put_integer(at + (value < 0), value < 0 ? -(uint64_t)value : (uint64_t)value);
}

#endif
