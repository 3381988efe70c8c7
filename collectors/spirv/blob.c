#include "collectors/spirv/blob.h"

#include "profile/names.h"

#include <string.h>

bool vkp_blob_join(vkp_blob *blob, const vkp_blob_part *parts, size_t count)
{
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes += parts[i].bytes;
    blob->at = bytes && bytes <= UINT32_MAX ? malloc(bytes) : NULL;
    blob->capacity = blob->at ? (uint32_t)bytes : 0;
    bool is_whole = blob->at;
    for (size_t i = 0; is_whole && i < count; i++)
        is_whole = VKP_APPEND(*blob, parts[i].data, parts[i].bytes);
    return is_whole;
}

bool vkp_blob_add_name(vkp_blob *text, const char *raw)
{
    vkp_name name;
    vkp_name_spell(&name, raw, false);
    return VKP_APPEND(*text, name.text, name.length + 1);
}
