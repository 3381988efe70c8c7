/* A library that uses vkpulse by itself. NAME is its section's. */
#include <vkpulse/vkpulse.h>

#ifndef NAME
#define NAME "plugin"
#endif

__attribute__((visibility("default"))) void plugin_run(void (*inside)(void));

void plugin_run(void (*inside)(void))
{
    VKP_SCOPE(NAME);
    if (inside)
        inside();
}
