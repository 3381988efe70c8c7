/* Gives any bytes to the loader, and what it accepts to all that reads a saved profile. */
#ifndef VKP_TESTS_FUZZ_CLI_LOADER_FUZZER_H
#define VKP_TESTS_FUZZ_CLI_LOADER_FUZZER_H

#include <stdbool.h>
#include <stddef.h>

/* Returns whether they loaded. It aborts if a promise is broken. */
bool try_saved_profile(const char *text, size_t bytes);

#endif
