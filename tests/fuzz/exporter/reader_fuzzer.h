/* Reads any bytes as a segment, and writes the result in every format. It aborts at a fault. */
#ifndef VKP_TESTS_FUZZ_EXPORTER_READER_FUZZER_H
#define VKP_TESTS_FUZZ_EXPORTER_READER_FUZZER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Returns whether the segment was accepted. */
bool fuzz_reader(const uint8_t *data, size_t bytes);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes);

#endif
