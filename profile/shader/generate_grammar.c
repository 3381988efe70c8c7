/* Turns SPIRV-Headers' grammar files into the tables of grammar.c, on standard output. */
#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* A grammar file does not say under what name modules import its set. */
static const struct {
    const char *file, *set, *class_name;
} sets[] = {
    {"glsl.std.450", "GLSL.std.450", "ARITHMETIC"},
    {"opencl.std.100", "OpenCL.std", "ARITHMETIC"},
    {"debuginfo", "DebugInfo", "DEBUG"},
    {"opencl.debuginfo.100", "OpenCL.DebugInfo.100", "DEBUG"},
    {"nonsemantic.shader.debuginfo.100", "NonSemantic.Shader.DebugInfo.100", "DEBUG"},
    {"nonsemantic.debugprintf", "NonSemantic.DebugPrintf", "DEBUG"},
    {"nonsemantic.debugbreak", "NonSemantic.DebugBreak", "DEBUG"},
    {"nonsemantic.clspvreflection", "NonSemantic.ClspvReflection", "DEBUG"},
    {"spv-amd-gcn-shader", "SPV_AMD_gcn_shader", "ARITHMETIC"},
    {"spv-amd-shader-ballot", "SPV_AMD_shader_ballot", "SUBGROUP"},
    {"spv-amd-shader-explicit-vertex-parameter", "SPV_AMD_shader_explicit_vertex_parameter",
     "MEMORY"},
    {"spv-amd-shader-trinary-minmax", "SPV_AMD_shader_trinary_minmax", "ARITHMETIC"},
};

/* Space-separated words, and the class of grammar.h for whatever holds one. The first rule wins. */
typedef struct rule {
    const char *words, *class_name;
} rule;

/* These come first, since the grammar files hundreds of real opcodes under `Reserved`. */
static const rule by_name[] = {
    {"OpType OpExtension OpExtInstImport OpFunctionParameter OpFunctionEnd OpLabel OpLoopMerge "
     "OpSelectionMerge OpUndef",
     "DECLARATION"},
    {"OpFunctionCall IsHelper", "CONTROL_FLOW"},
    {"Cooperative", "MATRIX"},
    {"RayQuery HitObject OpTrace Intersection TerminateRay Callable AccelerationStructure "
     "ReorderThread",
     "RAY_TRACING"},
    {"Mesh PrimitiveIndices", "PRIMITIVE"},
    {"Interlock", "BARRIER"},
    {"OpFragment", "IMAGE"},
    {"OpConvert", "CONVERSION"},
};

static const rule by_grammar_class[] = {
    {"Annotation Mode-Setting Type-Declaration Constant-Creation Function", "DECLARATION"},
    {"Debug", "DEBUG"},
    {"Memory", "MEMORY"},
    {"Image", "IMAGE"},
    {"Conversion", "CONVERSION"},
    {"Composite", "COMPOSITE"},
    {"Arithmetic", "ARITHMETIC"},
    {"Bit", "BIT"},
    {"Relational_and_Logical", "LOGIC"},
    {"Derivative", "DERIVATIVE"},
    {"Control-Flow", "CONTROL_FLOW"},
    {"Atomic", "ATOMIC"},
    {"Primitive", "PRIMITIVE"},
    {"Barrier", "BARRIER"},
    {"Group Non-Uniform", "SUBGROUP"},
};

static const char *apply(const rule *rules, size_t count, const char *text)
{
    for (size_t i = 0; text && i < count; i++) {
        for (const char *word = rules[i].words; *word; word += strspn(word, " ")) {
            size_t length = strcspn(word, " ");
            if (memmem(text, strlen(text), word, length))
                return rules[i].class_name;
            word += length;
        }
    }
    return NULL;
}

static const char *text_of(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static long long opcode_of(const json_t *instruction)
{
    return json_integer_value(json_object_get(instruction, "opcode"));
}

/* Grammars list aliases in different ways. The core's name wins, then KHR's, then EXT's. */
static int rank_of(const char *name)
{
    const char *end = name + strlen(name);
    if (!strcmp(end - 3, "KHR"))
        return 1;
    if (!strcmp(end - 3, "EXT"))
        return 2;
    return strspn(end - 2, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == 2 ? 3 : 0;
}

static int by_opcode_and_rank(const void *left, const void *right)
{
    const json_t *a = *(json_t *const *)left, *b = *(json_t *const *)right;
    if (opcode_of(a) != opcode_of(b))
        return opcode_of(a) < opcode_of(b) ? -1 : 1;
    return rank_of(text_of(a, "opname")) - rank_of(text_of(b, "opname"));
}

static const char *class_of(const json_t *instruction)
{
    const char *name = apply(by_name, COUNT_OF(by_name), text_of(instruction, "opname"));
    if (!name)
        name = apply(by_grammar_class, COUNT_OF(by_grammar_class), text_of(instruction, "class"));
    return name ? name : "OTHER";
}

static json_t *load(char **paths, const char *file)
{
    for (; *paths; paths++) {
        if (strcmp(basename(*paths), file) != 0)
            continue;
        json_error_t error;
        json_t *grammar = json_load_file(*paths, 0, &error);
        if (grammar)
            return grammar;
        fprintf(stderr, "%s: %s\n", *paths, error.text);
        exit(EXIT_FAILURE);
    }
    return NULL;
}

/* Prints the rows of a table in order, and their names into `names`, which needs no relocations. */
static size_t print_rows(json_t *grammar, const char *class_name, FILE *names)
{
    const json_t *instructions = json_object_get(grammar, "instructions");
    size_t count = json_array_size(instructions), printed = 0;
    json_t **sorted = calloc(count + 1, sizeof(json_t *));
    if (!sorted)
        exit(EXIT_FAILURE);
    for (size_t i = 0; i < count; i++)
        sorted[i] = json_array_get(instructions, i);
    qsort(sorted, count, sizeof(json_t *), by_opcode_and_rank);
    for (size_t i = 0; i < count; i++) {
        if (i && opcode_of(sorted[i]) == opcode_of(sorted[i - 1]))
            continue;
        printf("    {%lld, VKP_CLASS_%s, %ld},\n", opcode_of(sorted[i]),
               class_name ? class_name : class_of(sorted[i]), ftell(names));
        fprintf(names, "%s%c", text_of(sorted[i], "opname"), 0);
        printed++;
    }
    free(sorted);
    json_decref(grammar);
    return printed;
}

int main(int argc, char **argv)
{
    char *text;
    size_t text_bytes, ends[COUNT_OF(sets) + 1];
    FILE *names = open_memstream(&text, &text_bytes);
    json_t *core = argc > 1 ? load(argv + 1, "spirv.core.grammar.json") : NULL;
    if (!names || !core) {
        fputs("usage: generate_grammar spirv.core.grammar.json extinst.*.grammar.json\n", stderr);
        return EXIT_FAILURE;
    }

    puts("static const grammar_row rows[] = {");
    ends[0] = print_rows(core, NULL, names);
    for (size_t i = 0; i < COUNT_OF(sets); i++) {
        char file[128];
        snprintf(file, sizeof file, "extinst.%s.grammar.json", sets[i].file);
        ends[i + 1] = ends[i] + print_rows(load(argv + 1, file), sets[i].class_name, names);
    }
    printf("};\nstatic const grammar_set core = {\"\", VKP_CLASS_OTHER, 0, %zu};\n", ends[0]);
    puts("static const grammar_set sets[] = {");
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        printf("    {\"%s\", VKP_CLASS_%s, %zu, %zu},\n", sets[i].set, sets[i].class_name, ends[i],
               ends[i + 1]);
    puts("};\nstatic const char names[] =");
    fclose(names);
    for (size_t at = 0; at < text_bytes; at += strlen(text + at) + 1)
        printf("    \"%s\\0\"\n", text + at);
    puts(";");
    free(text);
    return fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
