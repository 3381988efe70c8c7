/*
 * The process's shaders in its segment. Any thread may call these functions. A forked child starts
 * with no shaders, and ids stay the same.
 */
#ifndef VKP_COLLECTORS_SPIRV_SHADERS_H
#define VKP_COLLECTORS_SPIRV_SHADERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum vkp_shader_mode {
    VKP_SHADERS_OFF,
    VKP_SHADERS_STATIC,
    VKP_SHADERS_SAMPLED,
    VKP_SHADERS_EXACT
} vkp_shader_mode;

/* What VKPULSE_SHADERS asks for; off when vkpulse is. A bad value warns, and gives the default. */
vkp_shader_mode vkp_shader_mode_read(void);
const char *vkp_shader_mode_name(vkp_shader_mode mode);

/*
 * Counts what a module contains, unless it was registered before, and returns the hash of its
 * content. Zero if it is not SPIR-V, which is counted. With shaders off, it only hashes.
 */
uint64_t vkp_shader_register(const uint32_t *code, size_t bytes);

/* Gives a shader its debug name, which is copied. The first name stays. */
void vkp_shader_set_name(uint64_t id, const char *name);

/* Adds a note of one of profile/shader/shader.h's kinds. */
void vkp_shader_note(uint64_t id, const char *kind, const char *text);

/* Says why a shader's executions are not counted. Each shader and reason counts once. */
void vkp_shader_not_counted(uint64_t id, const char *label, const char *message);

/* The shader's spelled debug name, or NULL. It lasts until a fork. */
const char *vkp_shader_debug_name(uint64_t id);

#endif
