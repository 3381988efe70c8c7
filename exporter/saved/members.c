#include "exporter/saved/members.h"

#include "profile/names.h"

#include <math.h>

void vkp_loading_fail(vkp_loading *loading, const char *key, const char *fault)
{
    if (!loading->failed)
        vkp_buffer_print(loading->problem, "is damaged: in `%s`, `%s` %s", loading->place, key,
                         fault);
    loading->failed = true;
}

void vkp_loading_run_out(vkp_loading *loading)
{
    if (!loading->failed)
        vkp_buffer_print(loading->problem, "does not fit in memory");
    loading->failed = true;
}

vkp_value *vkp_loading_check(vkp_loading *loading, vkp_value *value, const char *key,
                             vkp_value_type type)
{
    static const char *const faults[] = {
        [VKP_VALUE_BOOLEAN] = "must be true or false",
        [VKP_VALUE_COUNT] = "must be a whole number from 0 to 2^63 - 1",
        [VKP_VALUE_STRING] = "must be a string",
        [VKP_VALUE_ARRAY] = "must be an array",
        [VKP_VALUE_OBJECT] = "must be made of objects",
    };
    if (value && (value->type != type || (type == VKP_VALUE_COUNT && value->count > INT64_MAX)))
        vkp_loading_fail(loading, key, faults[type]);
    return loading->failed ? NULL : value;
}

vkp_value *vkp_load_optional(vkp_loading *loading, vkp_value *object, const char *key,
                             vkp_value_type type)
{
    return loading->failed ? NULL
                           : vkp_loading_check(loading, vkp_value_member(object, key), key, type);
}

vkp_value *vkp_load_required(vkp_loading *loading, vkp_value *object, const char *key,
                             vkp_value_type type)
{
    vkp_value *member = vkp_load_optional(loading, object, key, type);
    if (!member)
        vkp_loading_fail(loading, key, "is missing");
    return member;
}

uint64_t vkp_load_count(vkp_loading *loading, vkp_value *object, const char *key)
{
    const vkp_value *member = vkp_load_required(loading, object, key, VKP_VALUE_COUNT);
    return member ? member->count : 0;
}

uint32_t vkp_load_small_count(vkp_loading *loading, vkp_value *object, const char *key)
{
    uint64_t count = vkp_load_count(loading, object, key);
    if (count > UINT32_MAX)
        vkp_loading_fail(loading, key, "must be below 2^32");
    return (uint32_t)count;
}

double vkp_load_real(vkp_loading *loading, vkp_value *object, const char *key)
{
    const vkp_value *member = loading->failed ? NULL : vkp_value_member(object, key);
    if (member && member->type == VKP_VALUE_COUNT)
        return (double)member->count;
    if (member && member->type == VKP_VALUE_REAL && isfinite(member->real) && member->real >= 0)
        return member->real;
    vkp_loading_fail(loading, key, member ? "must be a number, and not negative" : "is missing");
    return 0;
}

bool vkp_load_boolean(vkp_loading *loading, vkp_value *object, const char *key)
{
    const vkp_value *member = vkp_load_required(loading, object, key, VKP_VALUE_BOOLEAN);
    return member && member->count;
}

const char *vkp_load_name(vkp_loading *loading, vkp_value *object, bool is_section)
{
    const vkp_value *name = vkp_load_required(loading, object, "name", VKP_VALUE_STRING);
    if (name && vkp_name_is_valid(name->text, strlen(name->text), is_section))
        return loading->place = name->text;
    vkp_loading_fail(loading, "name",
                     "of an item must be 1 to 255 bytes with no control character and, for a "
                     "section, no bare slash");
    return NULL;
}

void vkp_load_counts(vkp_loading *loading, vkp_value *array, vkp_buffer *counts)
{
    VKP_FOR_EACH_VALUE (item, array) {
        if (vkp_loading_check(loading, item, array->key, VKP_VALUE_COUNT))
            vkp_buffer_add(counts, &item->count, sizeof item->count);
    }
}
