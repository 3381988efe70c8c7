/*
 * A module above the level of blocks: its sections, its functions and who calls whom, and the
 * declarations that a rewriter must share with it. Positions are offsets in words.
 */
#ifndef VKP_COLLECTORS_SPIRV_OUTLINE_H
#define VKP_COLLECTORS_SPIRV_OUTLINE_H

#include "collectors/spirv/module.h"
#include "profile/map.h"

/* A larger module is passed on uncounted. */
#define VKP_COUNTED_MODULE_MAX_BYTES (16u << 20)

typedef struct vkp_function {
    uint32_t id;
    uint32_t start, end;
    uint32_t first_call, end_call;   /* in the outline's `callees` */
    uint32_t first_block, end_block; /* set by flow.h */
    uint32_t caller_count;
    bool is_entry;
    bool may_stop; /* the invocation may end or become a helper in it, or in one that it calls */
} vkp_function;

/* The types that SPIR-V allows only once. Each is zero if the module lacks it. */
typedef struct vkp_unique_types {
    uint32_t void_type, bool_type, uint_type, uvec2_type, uvec4_type;
    uint32_t procedure_type; /* void() */
} vkp_unique_types;

typedef struct vkp_outline {
    vkp_module module; /* borrowed */
    uint32_t types_start, functions_start;
    vkp_function *functions;
    uint32_t function_count;
    uint32_t *callees; /* the function that each call calls */
    uint32_t *order;   /* the functions, each before those that it calls */
    vkp_map functions_by_id;
    vkp_map wide_values; /* the ids of 64-bit integers and their types */
    vkp_unique_types types;
    uint32_t reflection_set;  /* NonSemantic.ClspvReflection, or zero */
    uint32_t helper_variable; /* BuiltIn HelperInvocation, or zero */
    bool helper_is_unclear;   /* that built-in is declared, but not as one plain variable */
    bool can_demote;
} vkp_outline;

/* The outline needs finishing even if there is a problem. */
vkp_spirv_problem vkp_outline_init(vkp_outline *outline, const vkp_module *module);
void vkp_outline_finish(vkp_outline *outline);

/* NULL if no function has this id. */
vkp_function *vkp_outline_function(const vkp_outline *outline, uint32_t id);

/* Whether the invocation may end or become a helper at an instruction, calls aside. */
bool vkp_opcode_may_stop(uint32_t opcode);

#endif
