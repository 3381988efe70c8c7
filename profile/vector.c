#include "profile/vector.h"

#include <string.h>

bool vkp_vector_grow(void *at, uint32_t *capacity, size_t count, size_t element_bytes)
{
    size_t wanted = count + count / 2 + 4;
    void *elements;
    memcpy(&elements, at, sizeof elements);
    elements = wanted <= UINT32_MAX ? reallocarray(elements, wanted, element_bytes) : NULL;
    if (!elements)
        return false;
    memcpy(at, &elements, sizeof elements);
    *capacity = (uint32_t)wanted;
    return true;
}

bool vkp_vector_append(void *at, uint32_t *count, uint32_t *capacity, const void *elements,
                       size_t more, size_t element_bytes)
{
    if (*count + more > *capacity && !vkp_vector_grow(at, capacity, *count + more, element_bytes))
        return false;
    char *start;
    memcpy(&start, at, sizeof start);
    if (more)
        memcpy(start + *count * element_bytes, elements, more * element_bytes);
    *count += (uint32_t)more;
    return true;
}
