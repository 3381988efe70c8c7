#include "collectors/spirv/describe.h"

#include "profile/names.h"
#include "profile/shader/shader.h"

#include <stdlib.h>
#include <string.h>

/* The core's opcodes lie below this. A table of all 65,536 takes longer to clear than to fill. */
enum {
    COMMON_OPCODES = 416
};

typedef struct survey {
    uint32_t common[COMMON_OPCODES];
    VKP_VECTOR(vkp_entry_point) entry_points;
    VKP_VECTOR(vkp_opcode_count) rare;
    VKP_VECTOR(vkp_extended_count) extended;
    vkp_blob text;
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
    if (!place) {
        place = state->text.count + 1;
        state->failed |= !vkp_blob_add_name(&state->text, name);
    }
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
    state->failed |= !VKP_TALLY(state->extended, &state->places, set << 32 | record.number, record);
    return true;
}

static bool note_entry_point(survey *state, const uint32_t *instruction)
{
    const char *name = vkp_op_string(instruction, 3);
    if (name)
        state->failed |=
            !VKP_PUSH(state->entry_points, (vkp_entry_point){instruction[1], state->text.count}) ||
            !vkp_blob_add_name(&state->text, name);
    return name;
}

/* False if the instruction is malformed. */
static __attribute__((noinline)) bool note_unusual(survey *state, const uint32_t *instruction)
{
    uint32_t opcode = vkp_op_code(instruction);
    if (opcode < COMMON_OPCODES)
        state->common[opcode]++;
    else
        state->failed |=
            !VKP_TALLY(state->rare, &state->places, opcode, (vkp_opcode_count){.opcode = opcode});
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

    /* A module that was cut between two instructions lacks a function's end, or all functions. */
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

static bool write_blob(survey *state, const vkp_module *module, uint64_t id, vkp_blob *blob)
{
    vkp_opcode_count common[COMMON_OPCODES];
    uint32_t common_count = 0;
    for (uint32_t opcode = 0; opcode < COMMON_OPCODES; opcode++) {
        common[common_count] = (vkp_opcode_count){opcode, state->common[opcode]};
        common_count += state->common[opcode] != 0;
    }
    if (state->rare.count)
        qsort(state->rare.at, state->rare.count, sizeof *state->rare.at, by_opcode);

    vkp_shader_header header = {.id = id,
                                .bytes = module->word_count * (uint32_t)sizeof *module->words,
                                .version = module->words[VKP_HEADER_VERSION],
                                .entry_point_count = state->entry_points.count,
                                .opcode_count = common_count + state->rare.count,
                                .extended_count = state->extended.count,
                                .text_bytes = state->text.count};
    vkp_blob_part parts[] = {{&header, sizeof header},
                             {state->entry_points.at, VKP_BYTES(state->entry_points)},
                             {common, common_count * sizeof *common},
                             {state->rare.at, VKP_BYTES(state->rare)},
                             {state->extended.at, VKP_BYTES(state->extended)},
                             {state->text.at, VKP_BYTES(state->text)}};
    return vkp_blob_join(blob, parts, sizeof parts / sizeof *parts);
}

vkp_spirv_problem vkp_module_describe(const vkp_module *module, uint64_t id, vkp_blob *blob)
{
    survey state = {0};
    vkp_spirv_problem problem = walk(&state, module);
    if (state.failed || (!problem && !write_blob(&state, module, id, blob)))
        problem = VKP_SPIRV_NO_MEMORY;
    free(state.entry_points.at);
    free(state.rare.at);
    free(state.extended.at);
    free(state.text.at);
    vkp_map_finish(&state.sets);
    vkp_map_finish(&state.set_names);
    vkp_map_finish(&state.places);
    return problem;
}
