#include "collectors/spirv/describe.h"

#include "profile/names.h"
#include "profile/shader/shader.h"

#include <stdlib.h>
#include <string.h>

/* The core's opcodes lie below this. A table for all 65,536 would take longer to clear than fill.
 */
enum {
    COMMON_OPCODES = 416
};

typedef struct survey {
    uint32_t common[COMMON_OPCODES];
    vkp_array entry_points, rare, extended, text;
    vkp_map sets;      /* by id: one more than the offset of its name */
    vkp_map set_names; /* the same by a hash of the name, as a set may be imported twice */
    vkp_map places;    /* of the records in `rare` and `extended` */
    bool failed;
} survey;

static bool note_import(survey *state, const uint32_t *instruction)
{
    const char *name = vkp_op_string(instruction, 2);
    if (!name || !instruction[1])
        return false;
    uint64_t key = vkp_hash(name, strlen(name), 0);
    uint64_t place = vkp_map_get(&state->set_names, key);
    if (!place)
        place = vkp_array_append_name(&state->text, name) + 1;
    state->failed |= !vkp_map_put(&state->set_names, key, place) ||
                     !vkp_map_put(&state->sets, instruction[1], place);
    return true;
}

static bool note_extended(survey *state, const uint32_t *instruction)
{
    uint64_t set = vkp_op_length(instruction) >= 5 ? vkp_map_get(&state->sets, instruction[3]) : 0;
    if (!set)
        return false;
    vkp_extended_count record = {.set = (uint32_t)set - 1, .number = instruction[4]};
    vkp_array_tally(&state->extended, &state->places, set << 32 | record.number, &record,
                    sizeof record);
    return true;
}

static bool note_entry_point(survey *state, const uint32_t *instruction)
{
    const char *name = vkp_op_string(instruction, 3);
    if (name)
        VKP_ARRAY_PUSH(&state->entry_points, vkp_entry_point, instruction[1],
                       vkp_array_append_name(&state->text, name));
    return name;
}

/* False if the instruction is malformed. */
static __attribute__((noinline)) bool note_unusual(survey *state, const uint32_t *instruction)
{
    uint32_t opcode = vkp_op_code(instruction);
    if (opcode < COMMON_OPCODES)
        state->common[opcode]++;
    else
        vkp_array_tally(&state->rare, &state->places, opcode, &(vkp_opcode_count){.opcode = opcode},
                        sizeof(vkp_opcode_count));
    if (opcode == SpvOpExtInstImport)
        return note_import(state, instruction);
    if (opcode == SpvOpEntryPoint)
        return note_entry_point(state, instruction);
    return !vkp_opcode_is_extended(opcode) || note_extended(state, instruction);
}

static vkp_spirv_problem walk(survey *state, const vkp_module *module)
{
    static const bool unusual[COMMON_OPCODES] = {
        [SpvOpExtInstImport] = true, [SpvOpExtInst] = true, [SpvOpEntryPoint] = true};
    const uint32_t *at = module->words + VKP_MODULE_HEADER_WORDS;
    const uint32_t *end = module->words + module->word_count;
    while (at < end) {
        size_t length = vkp_op_length(at), opcode = vkp_op_code(at);
        if (length - 1 >= (size_t)(end - at))
            return length ? VKP_SPIRV_TRUNCATED : VKP_SPIRV_MALFORMED;
        if (__builtin_expect(opcode < COMMON_OPCODES && !unusual[opcode], 1))
            state->common[opcode]++;
        else if (!note_unusual(state, at))
            return VKP_SPIRV_MALFORMED;
        at += length;
    }

    /* A module that was cut between two instructions lacks the end of a function, or all of them.
     */
    const uint32_t *counts = state->common;
    bool whole = counts[SpvOpMemoryModel] && counts[SpvOpFunction] <= counts[SpvOpFunctionEnd] &&
                 (counts[SpvOpFunction] || !counts[SpvOpEntryPoint]);
    return whole ? VKP_SPIRV_OK : VKP_SPIRV_TRUNCATED;
}

static int by_opcode(const void *left, const void *right)
{
    return (int)((const vkp_opcode_count *)left)->opcode -
           (int)((const vkp_opcode_count *)right)->opcode;
}

/* This also frees the survey's arrays. */
static void write_blob(survey *state, const vkp_module *module, uint64_t id, vkp_array *blob)
{
    vkp_opcode_count common[COMMON_OPCODES];
    uint32_t common_count = 0, rare_count = VKP_ARRAY_COUNT(&state->rare, vkp_opcode_count);
    for (uint32_t opcode = 0; opcode < COMMON_OPCODES; opcode++) {
        common[common_count] = (vkp_opcode_count){opcode, state->common[opcode]};
        common_count += state->common[opcode] != 0;
    }
    if (rare_count)
        qsort(state->rare.data, rare_count, sizeof *common, by_opcode);

    VKP_ARRAY_PUSH(blob, vkp_shader_header, .id = id,
                   .bytes = module->word_count * (uint32_t)sizeof *module->words,
                   .version = module->words[VKP_HEADER_VERSION],
                   .entry_point_count = VKP_ARRAY_COUNT(&state->entry_points, vkp_entry_point),
                   .opcode_count = common_count + rare_count,
                   .extended_count = VKP_ARRAY_COUNT(&state->extended, vkp_extended_count),
                   .text_bytes = (uint32_t)state->text.bytes);
    vkp_array_absorb(blob, &state->entry_points);
    vkp_array_append(blob, common, common_count * sizeof *common);
    vkp_array_absorb(blob, &state->rare);
    vkp_array_absorb(blob, &state->extended);
    vkp_array_absorb(blob, &state->text);
}

vkp_spirv_problem vkp_module_describe(const vkp_module *module, uint64_t id, vkp_array *blob)
{
    survey state = {0};
    vkp_spirv_problem problem = walk(&state, module);
    write_blob(&state, module, id, blob);
    vkp_map_finish(&state.sets);
    vkp_map_finish(&state.set_names);
    vkp_map_finish(&state.places);
    if (state.failed || blob->failed)
        problem = VKP_SPIRV_NO_MEMORY;
    if (problem)
        vkp_array_finish(blob);
    return problem;
}
