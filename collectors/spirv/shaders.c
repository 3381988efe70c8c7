#include "collectors/spirv/shaders.h"

#include "collectors/core/nodes.h"
#include "collectors/spirv/describe.h"
#include "profile/lock.h"
#include "profile/names.h"
#include "profile/shader/shader.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

/* Past this many shaders a new one cannot be told from an old one, and is not counted. */
#define KNOWN_MAX (1u << 18)

/* A real shader's blob has under a kilobyte, but entry points and their names have no limit. */
#define BLOB_MAX_BYTES (64u << 10)
#define LISTED_MAX_BYTES (VKP_SEGMENT_MAX_BYTES / 4)

#define UNNAMED UINT64_MAX

static struct {
    pthread_mutex_t lock;
    vkp_map known;   /* by id: the node of its name, or UNNAMED */
    vkp_map refused; /* a set of shaders with reasons, which the notes may have no room for */
    size_t listed_bytes;
} shaders = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void forget(void)
{
    shaders = (typeof(shaders)){.lock = PTHREAD_MUTEX_INITIALIZER};
}

__attribute__((constructor)) static void on_load(void)
{
    vkp_process_at_fork(forget);
}

const char *vkp_shader_mode_name(vkp_shader_mode mode)
{
    static const char *const names[] = {"off", "static", "sampled", "exact"};
    return names[mode];
}

vkp_shader_mode vkp_shader_mode_read(void)
{
    const char *text = vkp_process_is_enabled() ? getenv("VKPULSE_SHADERS") : "off";
    if (!text || !*text)
        return VKP_SHADERS_STATIC;
    for (vkp_shader_mode mode = 0; mode <= VKP_SHADERS_EXACT; mode++) {
        if (!strcmp(text, vkp_shader_mode_name(mode)))
            return mode;
    }
    VKP_WARN_ONCE("VKPULSE_SHADERS is \"%s\", not off, static, sampled or exact; using static",
                  text);
    return VKP_SHADERS_STATIC;
}

static uint64_t look_up(uint64_t id)
{
    vkp_lock(&shaders.lock);
    uint64_t value = vkp_map_get(&shaders.known, id);
    vkp_unlock(&shaders.lock);
    return value;
}

static bool list(uint64_t id, const vkp_blob *blob)
{
    return vkp_ref_child_with_blob(vkp_ref_root(VKP_FAMILY_SHADER), vkp_shader_id_format(id).text,
                                   blob->at, blob->count, 0);
}

static void add_unlisted(const vkp_blob *blob)
{
    VKP_WARN_ONCE("there is no room to list a shader; it is counted in the totals alone");
    vkp_shader shader;
    vkp_ref root = vkp_ref_root(VKP_FAMILY_UNLISTED_OPCODE);
    if (!vkp_shader_decode(&shader, blob->at, blob->count))
        return;
    for (uint32_t i = 0; i < shader.header.opcode_count; i++) {
        vkp_number_text spare;
        const char *name = vkp_opcode_name(shader.opcodes[i].opcode, &spare);
        vkp_ref node = vkp_ref_child_spelled(root, name);
        vkp_ref_add(node, 0, shader.opcodes[i].count);
        if (!node)
            vkp_count(VKP_REASON_NO_SPACE, 1);
    }
}

static vkp_spirv_problem add(uint64_t id, const vkp_blob *blob)
{
    vkp_lock(&shaders.lock);
    bool is_new = !vkp_map_get(&shaders.known, id);
    bool has_room =
        !is_new || (shaders.known.count < KNOWN_MAX && vkp_map_put(&shaders.known, id, UNNAMED));
    bool fits = blob->count <= MIN(BLOB_MAX_BYTES, LISTED_MAX_BYTES - shaders.listed_bytes);
    shaders.listed_bytes += is_new && has_room && fits ? blob->count : 0;
    vkp_unlock(&shaders.lock);
    if (is_new && has_room && !(fits && list(id, blob)))
        add_unlisted(blob);
    return has_room ? VKP_SPIRV_OK : VKP_SPIRV_NO_MEMORY;
}

uint64_t vkp_shader_register(const uint32_t *code, size_t bytes)
{
    vkp_module module;
    uint64_t id = 0;
    bool is_on = vkp_shader_mode_read() != VKP_SHADERS_OFF && vkp_process_segment();
    vkp_spirv_problem problem = vkp_module_open(&module, code, bytes);
    if (!problem) {
        id = vkp_module_id(&module);
        if (is_on && !look_up(id)) {
            vkp_blob blob = {0};
            problem = vkp_module_describe(&module, id, &blob);
            if (!problem)
                problem = add(id, &blob);
            free(blob.at);
        }
        vkp_module_close(&module);
    }
    if (problem && is_on)
        vkp_shader_not_counted(0, vkp_spirv_problem_label(problem),
                               vkp_spirv_problem_message(problem));
    return problem && problem != VKP_SPIRV_NO_MEMORY ? 0 : id;
}

static vkp_ref notes_of(uint64_t id, const char *kind)
{
    vkp_ref shader =
        vkp_ref_child_spelled(vkp_ref_root(VKP_FAMILY_SHADER_NOTE), vkp_shader_id_format(id).text);
    return strcmp(vkp_ref_name(shader), VKP_NAME_OTHER) ? vkp_ref_child_spelled(shader, kind) : 0;
}

void vkp_shader_set_name(uint64_t id, const char *name)
{
    if (!id || !name || !*name)
        return;
    vkp_lock(&shaders.lock);
    if (vkp_map_get(&shaders.known, id) == UNNAMED) {
        vkp_ref node = vkp_ref_child(notes_of(id, VKP_NOTE_NAME), name);
        if (node && strcmp(vkp_ref_name(node), VKP_NAME_OTHER) != 0)
            vkp_map_find(&shaders.known, id)->value = node;
    }
    vkp_unlock(&shaders.lock);
}

void vkp_shader_note(uint64_t id, const char *kind, const char *text)
{
    vkp_ref_child(notes_of(id, kind), text);
}

static bool is_new_refusal(uint64_t id, const char *label)
{
    uint64_t key = vkp_hash(label, strlen(label), id);
    vkp_lock(&shaders.lock);
    bool is_new = !vkp_map_get(&shaders.refused, key) && shaders.refused.count < KNOWN_MAX &&
                  vkp_map_put(&shaders.refused, key, true);
    vkp_unlock(&shaders.lock);
    return is_new;
}

void vkp_shader_not_counted(uint64_t id, const char *label, const char *message)
{
    if (id) {
        if (!is_new_refusal(id, label))
            return;
        char note[VKP_NAME_MAX];
        snprintf(note, sizeof note, "%s: %s", label, message);
        vkp_shader_note(id, VKP_NOTE_NOT_COUNTED, note);
    }
    vkp_ref_add(vkp_ref_child_spelled(vkp_ref_root(VKP_FAMILY_SHADER_UNCOUNTED), label), 0, 1);
    VKP_WARN_ONCE("a shader is not counted: %s", message);
}

const char *vkp_shader_debug_name(uint64_t id)
{
    uint64_t node = id ? look_up(id) : 0;
    return node && node != UNNAMED ? vkp_ref_name((vkp_ref)node) : NULL;
}
