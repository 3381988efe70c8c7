/*
 * Knows nothing of vkpulse. It runs the second plug-in inside the first, unloads both, runs the
 * second alone, and then replaces itself with the rest of its command line.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char *second_path;

static void run_plugin(const char *path, void (*inside)(void))
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        fprintf(stderr, "%s\n", dlerror());
        exit(1);
    }
    ((void (*)(void (*)(void)))dlsym(library, "plugin_run"))(inside);
    dlclose(library);
}

static void run_second(void)
{
    run_plugin(second_path, NULL);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    second_path = argv[2];
    run_plugin(argv[1], run_second);
    run_second();
    return argc > 3 ? execv(argv[3], argv + 3) : 0;
}
