/* Profiles that a test puts together call by call. */
#ifndef VKP_TESTS_UNIT_CLI_MADE_UP_H
#define VKP_TESTS_UNIT_CLI_MADE_UP_H

#include "profile/profile.h"
#include "tests/unit/test.h"

/* With one empty app, `game`. */
vkp_profile *make_profile(void);

/* An outermost CPU section of that app. */
vkp_node *section_of(vkp_profile *profile, const char *name);

void add_call(vkp_tree *tree, vkp_node *node, uint64_t ns);

#endif
