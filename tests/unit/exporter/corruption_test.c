/* The fuzzer's checks, on a real segment with each of its words damaged in turn. */
#include "collectors/core/process.h"
#include "tests/fuzz/exporter/reader_fuzzer.h"
#include "tests/unit/test.h"

#include <stdlib.h>
#include <vkpulse/vkpulse.h>

static uint32_t *copy_a_real_segment(size_t *bytes)
{
    for (int frame = 0; frame < 150; frame++) {
        vkp_frame();
        VKP_SCOPE("outer");
        VKP_BEGIN("inner");
        VKP_END();
        if (frame == 60)
            vkp_reset(0);
    }
    const vkp_segment_header *header = vkp_process_segment()->header;
    *bytes = header->used_bytes;
    return memcpy(malloc(*bytes), header, *bytes);
}

static uint32_t damaged(uint32_t word, uint32_t bytes, uint64_t *seed)
{
    const uint32_t choices[] = {
        0,         UINT32_MAX,
        word + 8,  word ^ 1U << test_random(seed, 32),
        bytes - 8, (uint32_t)test_random(seed, bytes / 8) * 8,
    };
    return choices[test_random(seed, sizeof choices / sizeof *choices)];
}

static void a_damaged_segment_is_rejected_or_gives_valid_output(void)
{
    size_t bytes, tried = 0, accepted = 0;
    uint64_t seed = 1;
    uint32_t *words = copy_a_real_segment(&bytes);
    assert_true(fuzz_reader((uint8_t *)words, bytes));
    for (size_t i = 0; i < bytes / sizeof *words; i++) {
        uint32_t word = words[i];
        if (!word && test_random(&seed, 32))
            continue;
        ((vkp_segment_header *)words)->pid = (uint32_t)test_random(&seed, UINT32_MAX);
        words[i] = damaged(word, (uint32_t)bytes, &seed);
        accepted += fuzz_reader((uint8_t *)words, bytes);
        tried++;
        words[i] = word;
    }
    assert_in_range(accepted, 1, tried - 1);
    for (size_t length = 0; length < bytes; length += 1 + length / 8)
        assert_false(fuzz_reader((uint8_t *)words, length));
    free(words);
}

static void cells_that_claim_more_than_the_file_holds_are_rejected(void)
{
    size_t bytes;
    char *segment = (char *)copy_a_real_segment(&bytes);
    const vkp_segment_header *header = (void *)segment;
    uint64_t entries = (bytes - header->first_node) / sizeof(uint64_t);
    for (uint32_t offset = header->first_node; offset;) {
        const vkp_node_record *node = (void *)(segment + offset);
        if (node->first_cell)
            ((vkp_cell *)(segment + node->first_cell))->frames.history =
                entries << 32 | header->first_node;
        offset = node->next;
    }
    assert_false(fuzz_reader((uint8_t *)segment, bytes));
    free(segment);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED_TEST(a_damaged_segment_is_rejected_or_gives_valid_output),
        ISOLATED_TEST(cells_that_claim_more_than_the_file_holds_are_rejected),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
