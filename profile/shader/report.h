/* Executed instructions as text, for the text report. No locale affects it. */
#ifndef VKP_PROFILE_SHADER_REPORT_H
#define VKP_PROFILE_SHADER_REPORT_H

#include "profile/tree.h"

/*
 * Each shader that ran and its opcodes, costliest first, for the caller to free. NULL, at no cost,
 * if no executions were counted; also when out of memory.
 */
char *vkp_shaders_report(const vkp_tree *tree);

#endif
