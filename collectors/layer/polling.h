/*
 * Tells a loop that spins on a fence or semaphore, which is a wait, from a look now and then
 * between other work, which is not. A spin is one thread's polls of one object, in quick
 * succession, up to the one that succeeds. A pause in which the thread did not run, as when it is
 * preempted, is part of it.
 */
#ifndef VKP_COLLECTORS_LAYER_POLLING_H
#define VKP_COLLECTORS_LAYER_POLLING_H

#include <stdbool.h>
#include <stdint.h>

/* llama.cpp runs 1,000 `pause` instructions between two polls, which take up to 50 us. */
#define VKP_SPIN_GAP_NS 100000
#define VKP_SPIN_POLLS 8 /* fewer are no spin */

/* One thread's. It starts zeroed. */
typedef struct vkp_polling {
    uint64_t object;
    uint32_t polls; /* up to VKP_SPIN_POLLS */
    uint64_t start_ns, last_ns;
    uint64_t absent_ns; /* the time less the thread's CPU time, at the last look */
} vkp_polling;

/*
 * Returns when the spin began, if this poll ends one, and otherwise zero. `cpu_ns` gives the
 * thread's CPU time, which takes a system call, so it is asked only within a spin.
 */
uint64_t vkp_polling_note(vkp_polling *polling, uint64_t object, bool is_done, uint64_t now_ns,
                          uint64_t (*cpu_ns)(void));

#endif
