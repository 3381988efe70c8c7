/* The rows of families.h's table that describe shaders. */
#ifndef VKP_PROFILE_SHADER_FAMILIES_H
#define VKP_PROFILE_SHADER_FAMILIES_H

/* clang-format off */
#define VKP_SHADER_FAMILIES(X)                                                                     \
    /* shader id: the blob describes the shader */                                                 \
    X(SHADER,           1, false, 0,                      VKP_COUNTER,      32768)
/* clang-format on */

#endif
