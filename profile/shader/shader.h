/*
 * What a shader contains, as the blob of its node in the family SHADER, and the notes about it.
 *
 * The node's name is the shader's id. The blob is a vkp_shader_header, the three arrays that it
 * counts, and then text: spelled names, each with a zero byte, to which the arrays refer by offset.
 */
#ifndef VKP_PROFILE_SHADER_SHADER_H
#define VKP_PROFILE_SHADER_SHADER_H

#include "profile/shader/grammar.h"
#include "profile/tree.h"

typedef struct vkp_shader_header {
    uint64_t id;      /* a hash of the module's words; never zero */
    uint32_t bytes;   /* of the module */
    uint32_t version; /* as in the module: 0x00010300 for 1.3 */
    uint32_t entry_point_count;
    uint32_t opcode_count;
    uint32_t extended_count;
    uint32_t text_bytes;
} vkp_shader_header;

typedef struct vkp_entry_point {
    uint32_t model; /* for vkp_stage_name */
    uint32_t name;
} vkp_entry_point;

typedef struct vkp_opcode_count {
    uint32_t opcode;
    uint32_t count;
} vkp_opcode_count;

/* These break down the count of OpExtInst; they do not add to it. */
typedef struct vkp_extended_count {
    uint32_t set; /* its name */
    uint32_t number;
    uint32_t count;
} vkp_extended_count;

/* A checked view of a blob: `text` plus any offset in the arrays is a printable name. */
typedef struct vkp_shader {
    vkp_shader_header header;
    const vkp_entry_point *entry_points;
    const vkp_opcode_count *opcodes; /* in rising order of opcode */
    const vkp_extended_count *extended;
    const char *text;
} vkp_shader;

/* False if the blob, which is aligned to 8 bytes or NULL, is not such a description. */
bool vkp_shader_decode(vkp_shader *shader, const void *blob, size_t bytes);

/* Whether text is a run of printable names, and whether an offset is the start of one of them. */
bool vkp_shader_text_is_valid(const char *text, uint32_t bytes);
bool vkp_shader_text_has(const char *text, uint32_t bytes, uint32_t offset);

/* Sets the instructions in each class, and returns their sum. */
uint64_t vkp_shader_classes(const vkp_shader *shader, uint64_t counts[VKP_CLASS_COUNT]);

/* An opcode's class. OpExtInst gets that of the shader's first set that is not for debugging. */
vkp_class vkp_shader_opcode_class(const vkp_shader *shader, uint32_t opcode);

/* An id as its node is named: 16 hexadecimal digits. */
typedef struct vkp_shader_id_text {
    char text[17];
} vkp_shader_id_text;

vkp_shader_id_text vkp_shader_id_format(uint64_t id);

/* The kinds of note in the family SHADER_NOTE. */
#define VKP_NOTE_NAME "name"
#define VKP_NOTE_CALLER_ID "caller_id"
#define VKP_NOTE_NOT_COUNTED "not_counted" /* `label: message`, for some executions or all */
#define VKP_NOTE_MARK "mark"               /* how counting changed the way it runs */

/* The node whose children are named for a shader's notes of one kind, or NULL. */
const vkp_node *vkp_shader_notes(const vkp_tree *tree, const char *id, const char *kind);

/* The first debug name that the shader was given, else `id` itself. */
const char *vkp_shader_name(const vkp_tree *tree, const char *id);

/*
 * Fills the family STATIC_OPCODE from the tree's shaders, listed or not. Call it once processes
 * are merged and before the tree is limited. A second call changes nothing.
 */
void vkp_shaders_sum_static(vkp_tree *tree);

#endif
