/*
 * Series that no segment stores, because they are worked out from others or describe the exporter.
 * Each function adds values below a root, with one level of names for each of its metric's labels.
 */
#ifndef VKP_EXPORTER_REGISTRY_DERIVED_H
#define VKP_EXPORTER_REGISTRY_DERIVED_H

#include "exporter/registry/health.h"
#include "profile/profile.h"

typedef struct vkp_derivation {
    const vkp_profile *profile;
    const vkp_app *app;       /* NULL for a source that is about the exporter */
    const vkp_health *health; /* NULL in a report */
    vkp_tree *tree;
    vkp_node *root; /* values that are added twice to a node below it are summed */
} vkp_derivation;

typedef void vkp_derive_function(const vkp_derivation *derivation);

vkp_derive_function vkp_derive_oldest_pending;
vkp_derive_function vkp_derive_processes;
vkp_derive_function vkp_derive_build;
vkp_derive_function vkp_derive_exporter;
vkp_derive_function vkp_derive_rejections;
vkp_derive_function vkp_derive_limits;

extern const char *const vkp_rejection_names[VKP_REJECTION_COUNT];

#endif
