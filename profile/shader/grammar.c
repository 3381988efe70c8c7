#include "profile/shader/grammar.h"

#include <spirv/unified1/spirv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct grammar_row {
    uint16_t number;
    uint16_t instruction_class;
    uint32_t name; /* an offset into `names` */
} grammar_row;

typedef struct grammar_set {
    const char *name;
    vkp_class instruction_class;
    uint32_t first_row, end_row;
} grammar_set;

#include "profile/shader/grammar_tables.h"

static int by_number(const void *number, const void *row)
{
    uint32_t wanted = *(const uint32_t *)number, found = ((const grammar_row *)row)->number;
    return wanted < found ? -1 : wanted > found;
}

static const grammar_row *find_row(const grammar_set *set, uint32_t number)
{
    if (!set)
        return NULL;
    return bsearch(&number, rows + set->first_row, set->end_row - set->first_row, sizeof *rows,
                   by_number);
}

/* A set's name may go on with a version, as in `NonSemantic.ClspvReflection.5`. */
static const grammar_set *find_set(const char *name)
{
    for (size_t i = 0; i < sizeof sets / sizeof *sets; i++) {
        size_t length = strlen(sets[i].name);
        if (!strncmp(name, sets[i].name, length) && (!name[length] || name[length] == '.'))
            return &sets[i];
    }
    return NULL;
}

static const char *as_number(uint32_t number, vkp_number_text *spare)
{
    snprintf(spare->text, sizeof spare->text, "%u", number);
    return spare->text;
}

const char *vkp_class_name(vkp_class instruction_class)
{
    static const char *const class_names[] = {
#define X(id, name) name,
        VKP_CLASSES(X)
#undef X
    };
    return class_names[instruction_class];
}

const char *vkp_opcode_name(uint32_t opcode, vkp_number_text *spare)
{
    const grammar_row *row = find_row(&core, opcode);
    return row ? names + row->name : as_number(opcode, spare);
}

vkp_class vkp_opcode_class(uint32_t opcode)
{
    const grammar_row *row = find_row(&core, opcode);
    return row ? row->instruction_class : VKP_CLASS_OTHER;
}

const char *vkp_extended_name(const char *set, uint32_t number, vkp_number_text *spare)
{
    const grammar_row *row = find_row(find_set(set), number);
    return row ? names + row->name : as_number(number, spare);
}

vkp_class vkp_extended_class(const char *set)
{
    const grammar_set *known = find_set(set);
    if (known)
        return known->instruction_class;
    return strncmp(set, "NonSemantic.", strlen("NonSemantic.")) ? VKP_CLASS_OTHER : VKP_CLASS_DEBUG;
}

const char *vkp_stage_name(uint32_t model, vkp_number_text *spare)
{
    static const struct {
        SpvExecutionModel model;
        char name[24];
    } stages[] = {
        {SpvExecutionModelVertex, "vertex"},
        {SpvExecutionModelTessellationControl, "tessellation_control"},
        {SpvExecutionModelTessellationEvaluation, "tessellation_evaluation"},
        {SpvExecutionModelGeometry, "geometry"},
        {SpvExecutionModelFragment, "fragment"},
        {SpvExecutionModelGLCompute, "compute"},
        {SpvExecutionModelKernel, "kernel"},
        {SpvExecutionModelTaskNV, "task"},
        {SpvExecutionModelTaskEXT, "task"},
        {SpvExecutionModelMeshNV, "mesh"},
        {SpvExecutionModelMeshEXT, "mesh"},
        {SpvExecutionModelRayGenerationKHR, "ray_generation"},
        {SpvExecutionModelIntersectionKHR, "intersection"},
        {SpvExecutionModelAnyHitKHR, "any_hit"},
        {SpvExecutionModelClosestHitKHR, "closest_hit"},
        {SpvExecutionModelMissKHR, "miss"},
        {SpvExecutionModelCallableKHR, "callable"},
    };
    for (size_t i = 0; i < sizeof stages / sizeof *stages; i++) {
        if (stages[i].model == model)
            return stages[i].name;
    }
    return as_number(model, spare);
}
