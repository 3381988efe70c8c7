#include "collectors/gpu/stock.h"

#include "profile/layout.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Processors fetch cache lines in pairs. */
#define ALIGNMENT 128

static int shelf_of(uint32_t number)
{
    return 31 - __builtin_clz(number + 1);
}

static vkp_stocked **place_of(vkp_stock *stock, uint32_t number)
{
    int shelf = shelf_of(number);
    return &VKP_LOAD(stock->shelves[shelf])[number + 1 - (1u << shelf)];
}

static bool has_shelf(vkp_stock *stock, int index)
{
    if (VKP_LOAD(stock->shelves[index]))
        return true;
    vkp_stocked **shelf = calloc((size_t)1 << index, sizeof(vkp_stocked *)), **none = NULL;
    if (shelf && !VKP_REPLACE(stock->shelves[index], none, shelf))
        free(shelf);
    return VKP_LOAD(stock->shelves[index]);
}

static void *make(vkp_stock *stock, size_t bytes, uint32_t most)
{
    uint32_t number = VKP_LOAD(stock->made);
    bytes = roundup(bytes, ALIGNMENT);
    vkp_stocked *object = number < most ? aligned_alloc(ALIGNMENT, bytes) : NULL;
    while (object && number < most && has_shelf(stock, shelf_of(number))) {
        if (VKP_REPLACE(stock->made, number, number + 1)) {
            memset(object, 0, bytes);
            object->number = number;
            return *place_of(stock, number) = object;
        }
    }
    free(object);
    return NULL;
}

/* The count fails a thread whose first spare was taken and returned since it looked. */
static uint64_t changed(uint64_t top, uint32_t first)
{
    return ((top >> 32) + 1) << 32 | first;
}

void *vkp_stock_take(vkp_stock *stock, size_t bytes, uint32_t most)
{
    for (uint64_t top = VKP_LOAD(stock->top); (uint32_t)top;) {
        vkp_stocked *spare = *place_of(stock, (uint32_t)top - 1);
        if (VKP_REPLACE(stock->top, top, changed(top, VKP_LOAD(spare->below))))
            return spare;
    }
    return make(stock, bytes, most);
}

void vkp_stock_return(vkp_stock *stock, void *object)
{
    vkp_stocked *spare = object;
    uint64_t top = VKP_LOAD(stock->top);
    do
        VKP_STORE(spare->below, (uint32_t)top);
    while (!VKP_REPLACE(stock->top, top, changed(top, spare->number + 1)));
}

void vkp_stock_finish(vkp_stock *stock, void (*finish)(void *object, void *user), void *user)
{
    for (uint32_t number = 0; number < stock->made; number++) {
        vkp_stocked *object = *place_of(stock, number);
        if (finish)
            finish(object, user);
        free(object);
    }
    for (size_t i = 0; i < sizeof stock->shelves / sizeof *stock->shelves; i++)
        free(stock->shelves[i]);
    *stock = (vkp_stock){0};
}
