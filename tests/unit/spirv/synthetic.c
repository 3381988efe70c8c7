#include "tests/unit/spirv/synthetic.h"

#include "collectors/spirv/emitter.h"

enum {
    VOID = 1,
    PROCEDURE,
    BOOL,
    UINT,
    TRUE,
    ONE,
    MAIN /* the links follow it */
};

static void add(vkp_emitter *out, uint32_t additions)
{
    for (uint32_t sum = ONE; additions--;)
        sum = VKP_VALUE(out, IAdd, UINT, sum, ONE);
}

vkp_words synthetic_module(uint32_t branches, uint32_t links, uint32_t additions)
{
    vkp_emitter emitter = {.next_id = MAIN + links + 1}, *out = &emitter;
    vkp_emit_raw(out, &out->code, VKP_WORDS(SpvMagicNumber, 0x10000, 0, 0, 0));
    VKP_CODE(out, Capability, SpvCapabilityShader);
    VKP_CODE(out, MemoryModel, SpvAddressingModelLogical, SpvMemoryModelGLSL450);
    VKP_CODE(out, EntryPoint, SpvExecutionModelGLCompute, MAIN, 0x6e69616d /* main */, 0);
    VKP_CODE(out, ExecutionMode, MAIN, SpvExecutionModeLocalSize, 1, 1, 1);
    VKP_CODE(out, TypeVoid, VOID);
    VKP_CODE(out, TypeFunction, PROCEDURE, VOID);
    VKP_CODE(out, TypeBool, BOOL);
    VKP_CODE(out, TypeInt, UINT, 32, 0);
    VKP_CODE(out, ConstantTrue, BOOL, TRUE);
    VKP_CODE(out, Constant, UINT, ONE, 1);
    for (uint32_t i = 0; i <= links; i++) {
        VKP_CODE(out, Function, VOID, MAIN + i, SpvFunctionControlMaskNone, PROCEDURE);
        vkp_emit_label(out);
        for (uint32_t branch = 0; !i && branch < branches; branch++) {
            uint32_t merge = vkp_emit_if(out, TRUE);
            add(out, additions);
            vkp_emit_end_if(out, merge);
        }
        add(out, i ? additions : 0);
        if (i < links)
            VKP_VALUE(out, FunctionCall, VOID, MAIN + i + 1);
        vkp_emit_function_end(out);
    }
    out->code.at[VKP_HEADER_BOUND] = out->next_id;
    return out->code;
}
