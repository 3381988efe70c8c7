/*
 * static_bench [MODULE]...
 *
 * Static counts beside SPIRV-Tools' parser, and how the time and memory of counting and rewriting
 * grow with a module's size. Modules that the parser cannot read are left out of the comparison.
 */
#include "collectors/spirv/describe.h"
#include "collectors/spirv/list_blocks.h"
#include "collectors/spirv/rewrite.h"
#include "tests/bench/bench.h"
#include "tests/unit/spirv/synthetic.h"

#include <malloc.h>
#include <spirv-tools/libspirv.h>
#include <stdio.h>
#include <stdlib.h>

static VKP_VECTOR(vkp_words) modules;
static double kilobytes;
static spv_context context;

static spv_result_t tally(void *counts, const spv_parsed_instruction_t *instruction)
{
    ((uint32_t *)counts)[instruction->opcode]++;
    return SPV_SUCCESS;
}

static bool parse(const vkp_words *code)
{
    static uint32_t counts[1 << 16];
    return !spvBinaryParse(context, counts, code->at, code->count, NULL, tally, NULL);
}

static void describe(const vkp_words *code)
{
    vkp_module module;
    vkp_blob blob = {0};
    if (vkp_module_open(&module, code->at, VKP_BYTES(*code)) ||
        vkp_module_describe(&module, vkp_module_id(&module), &blob))
        abort();
    free(blob.at);
}

static double parse_all(void)
{
    double start_ns = bench_now_ns();
    VKP_FOR_EACH (code, modules)
        parse(code);
    return (bench_now_ns() - start_ns) / kilobytes;
}

static double describe_all(void)
{
    double start_ns = bench_now_ns();
    VKP_FOR_EACH (code, modules)
        describe(code);
    return (bench_now_ns() - start_ns) / kilobytes;
}

static void add_module(vkp_words code)
{
    if (!parse(&code))
        return;
    if (!VKP_PUSH(modules, code))
        abort();
    kilobytes += (double)VKP_BYTES(code) / 1000;
}

static vkp_words read_file(const char *path)
{
    vkp_words code = {0};
    FILE *file = fopen(path, "rb");
    if (!file) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    uint32_t chunk[1024];
    for (size_t count; (count = fread(chunk, sizeof *chunk, 1024, file));) {
        if (!VKP_APPEND(code, chunk, count))
            abort();
    }
    fclose(file);
    return code;
}

static size_t heap_bytes(void)
{
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

/* Returns the memory held at the end, when there is most. */
static size_t count_and_rewrite(const vkp_words *code)
{
    size_t before = heap_bytes();
    vkp_module module = {.words = code->at, .word_count = code->count};
    vkp_plan plan;
    vkp_blob listing = {0};
    vkp_words rewritten = {0};
    describe(code);
    if (vkp_plan_init(&plan, &module) || vkp_list_blocks(&plan.flow, &listing) ||
        vkp_rewrite(&plan, &(vkp_rewrite_options){8, ~0u, ~0u}, &rewritten))
        abort();
    size_t held = heap_bytes() - before;
    free(rewritten.at);
    free(listing.at);
    vkp_plan_finish(&plan);
    return held;
}

static void show_growth(const char *title, uint32_t branches, uint32_t links)
{
    printf("%-44s %12s %12s\n", title, "ns a byte", "memory");
    for (uint32_t scale = 1; scale <= 100; scale *= 10) {
        vkp_words code = synthetic_module(branches * scale, links * scale, 12);
        double fastest_ns = 0, held = 0;
        for (int turn = 0; turn < 9; turn++) {
            double start_ns = bench_now_ns();
            held = (double)count_and_rewrite(&code);
            double ns = bench_now_ns() - start_ns;
            fastest_ns = !turn || ns < fastest_ns ? ns : fastest_ns;
        }
        printf("  %9zu bytes %39.2f %11.1fx\n", VKP_BYTES(code),
               fastest_ns / (double)VKP_BYTES(code), held / (double)VKP_BYTES(code));
        free(code.at);
    }
}

int main(int count, char **arguments)
{
    context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    for (int i = 1; i < count; i++)
        add_module(read_file(arguments[i]));
    for (uint32_t i = 0; count == 1 && i < 1000; i++)
        add_module(synthetic_module(1 + i % 16, 0, 12));

    char title[64];
    snprintf(title, sizeof title, "a kilobyte, in %u modules", modules.count);
    bench_case cases[] = {{"SPIRV-Tools' parser", parse_all, 0},
                          {"vkpulse, with its hash", describe_all, 0.1}};
    bench_compare(title, cases, 2, 21);
    show_growth("counting and rewriting branches", 40, 0);
    show_growth("counting and rewriting a chain of calls", 0, 300);
    return EXIT_SUCCESS;
}
