#include "tests/unit/cli/made_up.h"

vkp_profile *make_profile(void)
{
    vkp_profile *profile = vkp_profile_create();
    vkp_app app = {.name = "game", .tree = vkp_tree_create()};
    profile->apps = vkp_arena_copy(&profile->arena, &app, sizeof app);
    return profile;
}

vkp_node *section_of(vkp_profile *profile, const char *name)
{
    vkp_tree *tree = profile->apps->tree;
    return vkp_tree_child(tree, &tree->roots[VKP_FAMILY_CPU_SECTION], name, strlen(name), 0);
}

void add_call(vkp_tree *tree, vkp_node *node, uint64_t ns)
{
    uint64_t one = 1;
    vkp_timing call = {1, ns, ns, ns, ns, ns, .histogram = {vkp_bucket_of(ns), 1, &one}};
    vkp_tree_add_timing(tree, node, &call);
}
