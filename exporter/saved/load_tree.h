/* Reads the families of an app, a thread or a slow frame in a saved profile. */
#ifndef VKP_EXPORTER_SAVED_LOAD_TREE_H
#define VKP_EXPORTER_SAVED_LOAD_TREE_H

#include "exporter/saved/members.h"
#include "profile/tree.h"

/*
 * With `sums_only`, as in a slow frame, timings have calls, total and self time alone. The tree is
 * the caller's even if the loading has failed; it is NULL only then.
 */
vkp_tree *vkp_load_tree(vkp_loading *loading, vkp_value *object, bool sums_only);

#endif
