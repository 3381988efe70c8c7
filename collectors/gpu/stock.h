/*
 * Objects of one size that threads take and return without a lock. None is freed before the stock
 * is, so a stale pointer to one stays safe to read. A zeroed stock is empty.
 */
#ifndef VKP_COLLECTORS_GPU_STOCK_H
#define VKP_COLLECTORS_GPU_STOCK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Stores `value` if the field holds `expected`. If not, false, with what it holds in `expected`. */
#define VKP_REPLACE(field, expected, value)                                              \
    __atomic_compare_exchange_n(&(field), &(expected), (value), false, __ATOMIC_ACQ_REL, \
                                __ATOMIC_ACQUIRE)

/* The first member of each object. */
typedef struct vkp_stocked {
    uint32_t number; /* from zero, in the order of making */
    uint32_t below;  /* the next spare, as in `top` */
} vkp_stocked;

typedef struct vkp_stock {
    uint64_t top; /* a count of changes, and below that one more than the first spare's number */
    uint32_t made;
    vkp_stocked **shelves[32]; /* by number; each is twice as long as the last */
} vkp_stock;

/*
 * The object that was returned last, as it was left, or else a zeroed one. Each has cache lines of
 * its own. NULL when `most` are in use, or when out of memory.
 */
void *vkp_stock_take(vkp_stock *stock, size_t bytes, uint32_t most);
void vkp_stock_return(vkp_stock *stock, void *object);

/* Frees every object, taken or not, after `finish` if there is one. */
void vkp_stock_finish(vkp_stock *stock, void (*finish)(void *object, void *user), void *user);

#endif
