/*
 * rewrite_files FOLDER MODULE...
 *
 * Writes the Nth module, rewritten with subgroups and without, to N.subgroups.spv and N.alone.spv
 * in the folder. Prints a line for each: `ok`, or why it is left unchanged.
 */
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <vkpulse/shaders.h>

static bool register_file(const char *path)
{
    int file = open(path, O_RDONLY);
    struct stat status;
    if (file < 0 || fstat(file, &status)) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    size_t bytes = (size_t)status.st_size;
    void *code = mmap(NULL, bytes, PROT_READ, MAP_PRIVATE, file, 0);
    bool registered = vkp_spirv_register(0, NULL, code == MAP_FAILED ? NULL : code, bytes);
    munmap(code, bytes);
    close(file);
    return registered;
}

static bool rewrite(const char *folder, int index, bool subgroups)
{
    size_t bytes;
    vkp_spirv_target target = {.address = 0x123456789000, .subgroup_stages = subgroups ? ~0u : 0};
    uint32_t *code = vkp_spirv_rewrite(0, &target, &bytes);
    if (!code)
        return false;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%d.%s.spv", folder, index, subgroups ? "subgroups" : "alone");
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(code, bytes, 1, file) != 1 || fclose(file)) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    free(code);
    return true;
}

int main(int count, char **arguments)
{
    for (int i = 2; i < count; i++) {
        bool rewritten = register_file(arguments[i]) && rewrite(arguments[1], i - 2, true) &&
                         rewrite(arguments[1], i - 2, false);
        puts(rewritten ? "ok" : vkp_spirv_error());
    }
    return EXIT_SUCCESS;
}
