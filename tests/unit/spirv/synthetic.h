/* Valid compute modules of any size, for tests and benchmarks. */
#ifndef VKP_TESTS_UNIT_SPIRV_SYNTHETIC_H
#define VKP_TESTS_UNIT_SPIRV_SYNTHETIC_H

#include "collectors/spirv/module.h"

/*
 * `main` has so many `if`s in a row, each with `additions` OpIAdd in its one arm, and then calls
 * the first of a chain of `links` functions, each with as many additions. Its blocks are main's
 * first, then the arm and the merge of each `if`, and then one for each link.
 */
vkp_words synthetic_module(uint32_t branches, uint32_t links, uint32_t additions);

#endif
