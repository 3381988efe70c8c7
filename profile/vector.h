/* Arrays that grow. A zeroed one is empty, and free() of `at` ends it. */
#ifndef VKP_PROFILE_VECTOR_H
#define VKP_PROFILE_VECTOR_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#define VKP_VECTOR(type)          \
    struct {                      \
        typeof(type) *at;         \
        uint32_t count, capacity; \
    }

/* Makes room for `more` elements. False when out of memory, with the vector as it was. */
#define VKP_RESERVE(vector, more)                                                       \
    ((size_t)(vector).count + (more) <= (vector).capacity ||                            \
     vkp_vector_grow(&(vector).at, &(vector).capacity, (size_t)(vector).count + (more), \
                     sizeof *(vector).at))

#define VKP_PUSH(vector, ...) \
    (VKP_RESERVE(vector, 1) && ((vector).at[(vector).count++] = (__VA_ARGS__), true))

#define VKP_APPEND(vector, elements, more)                                                   \
    vkp_vector_append(&(vector).at, &(vector).count, &(vector).capacity, (elements), (more), \
                      sizeof *(vector).at)

#define VKP_BYTES(vector) ((vector).count * sizeof *(vector).at)

#define VKP_FOR_EACH(element, vector)                   \
    for (typeof(*(vector).at) *(element) = (vector).at; \
         (element) && (element) < (vector).at + (vector).count; (element)++)

bool vkp_vector_grow(void *at, uint32_t *capacity, size_t count, size_t element_bytes);
bool vkp_vector_append(void *at, uint32_t *count, uint32_t *capacity, const void *elements,
                       size_t more, size_t element_bytes);

#endif
