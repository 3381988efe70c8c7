#include "profile/families.h"

const vkp_family_info vkp_families[VKP_FAMILY_COUNT] = {
#define X(id, ...) [VKP_FAMILY_##id] = {__VA_ARGS__},
    VKP_FAMILIES(X)
#undef X
};
