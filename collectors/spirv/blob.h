/* Writing the blobs of profile/shader/: arrays of rows, and text that the rows refer to. */
#ifndef VKP_COLLECTORS_SPIRV_BLOB_H
#define VKP_COLLECTORS_SPIRV_BLOB_H

#include "profile/map.h"
#include "profile/vector.h"

typedef VKP_VECTOR(char) vkp_blob;

typedef struct vkp_blob_part {
    const void *data;
    size_t bytes;
} vkp_blob_part;

/* These return false when out of memory. */

/* Fills an empty blob, with no room to spare. */
bool vkp_blob_join(vkp_blob *blob, const vkp_blob_part *parts, size_t count);

/* Adds a name, spelled, and a zero byte. */
bool vkp_blob_add_name(vkp_blob *text, const char *raw);

/* Adds one to the `count` of the row with this key, or of a new `row`. `places` is their index. */
#define VKP_TALLY(rows, places, key, row)                                                  \
    ({                                                                                     \
        uint64_t tallied = vkp_map_get((places), (key));                                   \
        if (!tallied && VKP_PUSH(rows, row) && vkp_map_put((places), (key), (rows).count)) \
            tallied = (rows).count;                                                        \
        tallied && ++(rows).at[tallied - 1].count;                                         \
    })

#endif
