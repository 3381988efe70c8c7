#include "profile/lock.h"

__thread __attribute__((tls_model("initial-exec"))) volatile sig_atomic_t vkp_held_locks;
