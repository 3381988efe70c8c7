/* An app's name and labels: how users write them, and how segments store them. */
#ifndef VKP_PROFILE_IDENTITY_H
#define VKP_PROFILE_IDENTITY_H

#include "profile/profile.h"

#define VKP_LABEL_MAX 16

/* The name, then each label's name and value in order of name, each ending in a zero byte. */
typedef struct vkp_identity {
    uint32_t bytes;
    char text[1020];
} vkp_identity;

/*
 * Builds an identity from a name and labels written as `model=llama3,build=412`, or NULL. A label
 * that cannot be used is left out; then the result is false, and `problem` says why.
 */
bool vkp_identity_parse(vkp_identity *identity, const char *app, const char *labels, char *problem,
                        size_t problem_bytes);

/* Sets an app's name and labels, in the arena, from an untrusted identity. False if invalid. */
bool vkp_identity_unpack(const vkp_identity *identity, vkp_app *app, vkp_arena *arena);

#endif
