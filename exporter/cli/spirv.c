/* `vkpulse spirv`: static counts for files and folders, as a table or as JSON. */
#include "collectors/spirv/describe.h"
#include "exporter/cli/commands.h"
#include "exporter/cli/spirv_table.h"
#include "exporter/formats/shaders_json.h"

#include <errno.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>

#define FILE_MAX_BYTES (1u << 30)

typedef struct survey {
    bool as_json;
    vkp_buffer out;
    vkp_json json;
    vkp_spirv_table table;
    size_t file_count;
    bool failed;
} survey;

static void complain(survey *state, const char *path, const char *message)
{
    vkp_complain("%s: %s", path, message);
    state->failed = true;
}

static bool holds(const vkp_buffer *text, const char *words)
{
    return memmem(text->data, text->length, words, strlen(words));
}

/* What people most often mistake for a module. */
static const char *explain_foreign(const vkp_buffer *file)
{
    if (file->length >= 4 && !memcmp(file->data, "DXBC", 4))
        return "this is a DirectX shader, not SPIR-V; compile it with `dxc -spirv`";
    if (holds(file, "version https://git-lfs"))
        return "this is a Git LFS pointer, not SPIR-V; fetch the file with `git lfs pull`";
    if (memchr(file->data, 0, file->length))
        return vkp_spirv_problem_message(VKP_SPIRV_NOT_SPIRV);
    if (holds(file, "OpCapability ") || holds(file, "OpMemoryModel "))
        return "this is SPIR-V assembly text, not a binary; assemble it with `spirv-as`";
    if (holds(file, "#version") || holds(file, "gl_"))
        return "this is GLSL source, not SPIR-V; compile it with `glslangValidator -V`";
    if (holds(file, "0x07230203"))
        return "this is SPIR-V written out as numbers in text; give the binary file";
    return "this is text, not SPIR-V; if it is a shader's source, compile it first";
}

/* Stops early at a file that is no module, so an endless or huge one costs nothing. */
static bool read_file(const char *path, vkp_buffer *file)
{
    enum {
        CHUNK_BYTES = 1 << 16
    };
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return false;
    for (char *at; (at = vkp_buffer_reserve(file, CHUNK_BYTES));) {
        vkp_buffer_commit(file, at + fread(at, 1, CHUNK_BYTES, stream));
        if (feof(stream) || ferror(stream) || file->length > FILE_MAX_BYTES ||
            !vkp_module_has_magic(*(const uint32_t *)file->data))
            break;
    }
    int error = file->failed                    ? ENOMEM
                : file->length > FILE_MAX_BYTES ? EFBIG
                : ferror(stream)                ? errno
                                                : 0;
    fclose(stream);
    errno = error;
    return !error;
}

/* A path may be longer than a name, and need not be UTF-8. */
static void spell_path(vkp_buffer *spelled, const char *path)
{
    json_t *text = json_string(path);
    if (text && !strpbrk(path, "\a\b\t\n\v\f\r\x1b")) {
        vkp_buffer_print(spelled, "%s", path);
    } else {
        for (const unsigned char *at = (const unsigned char *)path; *at; at++)
            vkp_buffer_print(spelled, *at < ' ' || *at > '~' ? "\\x%02x" : "%c", *at);
    }
    json_decref(text);
}

static void add_module(survey *state, const char *path, const vkp_blob *blob)
{
    vkp_shader shader;
    vkp_buffer name = {0};
    spell_path(&name, path);
    if (name.failed || !vkp_shader_decode(&shader, blob->at, blob->count)) {
        state->out.failed = true;
    } else if (state->as_json) {
        vkp_json_begin_object(&state->json, NULL);
        vkp_json_string(&state->json, "file", name.data);
        vkp_json_describe_shader(&state->json, &shader);
        vkp_json_end_object(&state->json);
    } else {
        vkp_spirv_table_add(&state->table, &state->out, name.data, &shader);
    }
    vkp_buffer_finish(&name);
}

static vkp_spirv_problem describe(const vkp_buffer *file, vkp_blob *blob)
{
    vkp_module module;
    vkp_spirv_problem problem =
        vkp_module_open(&module, (const uint32_t *)file->data, file->length);
    if (problem)
        return problem;
    problem = vkp_module_describe(&module, vkp_module_id(&module), blob);
    vkp_module_close(&module);
    return problem;
}

/* A file that was not asked for by name is passed over, unless it looks like a module. */
static void add_file(survey *state, const char *path, bool is_expected)
{
    vkp_buffer file = {0};
    vkp_blob blob = {0};
    bool is_read = read_file(path, &file);
    vkp_spirv_problem problem = is_read ? describe(&file, &blob) : VKP_SPIRV_OK;
    bool is_foreign = problem == VKP_SPIRV_NOT_SPIRV || problem == VKP_SPIRV_EMPTY;
    state->file_count += is_expected || !is_foreign;
    if (!is_read)
        complain(state, path, strerror(errno));
    else if (!problem)
        add_module(state, path, &blob);
    else if (is_expected || !is_foreign)
        complain(state, path,
                 problem == VKP_SPIRV_NOT_SPIRV ? explain_foreign(&file)
                                                : vkp_spirv_problem_message(problem));
    free(blob.at);
    vkp_buffer_finish(&file);
}

static int by_name(const FTSENT **left, const FTSENT **right)
{
    return strcmp((*left)->fts_name, (*right)->fts_name);
}

static void add_path(survey *state, char *path)
{
    size_t count_before = state->file_count;
    FTS *walk = fts_open((char *[]){path, NULL}, FTS_LOGICAL | FTS_NOCHDIR, by_name);
    if (!walk) {
        complain(state, path, strerror(errno));
        return;
    }
    for (const FTSENT *entry; (entry = fts_read(walk));) {
        const char *ending = strrchr(entry->fts_name, '.');
        bool is_expected =
            entry->fts_level == FTS_ROOTLEVEL || (ending && !strcasecmp(ending, ".spv"));
        unsigned kind = entry->fts_info;
        if (kind == FTS_DNR || kind == FTS_ERR || kind == FTS_NS) {
            complain(state, entry->fts_path, strerror(entry->fts_errno));
            state->file_count++;
        } else if (kind == FTS_F || (kind == FTS_SLNONE && is_expected) ||
                   (kind == FTS_DEFAULT && entry->fts_level == FTS_ROOTLEVEL)) {
            add_file(state, entry->fts_path, is_expected);
        }
    }
    fts_close(walk);
    if (state->file_count == count_before)
        complain(state, path,
                 "this folder holds no SPIR-V; compile sources with `glslangValidator -V`");
}

static int spirv_main(int count, char **arguments)
{
    static const struct option flags[] = {{"json", no_argument, NULL, 'j'}, {0}};
    survey state = {0};
    char **paths = arguments; /* gathered over the words that have been read */
    size_t path_count = 0;
    for (int word; (word = vkp_next_word(&vkp_spirv_command, count, arguments, flags));) {
        if (word == VKP_OPERAND)
            paths[path_count++] = optarg;
        else
            state.as_json = true;
    }
    if (!path_count)
        vkp_usage_error(&vkp_spirv_command, "no file or folder was given");

    if (state.as_json) {
        state.json = vkp_json_start(&state.out, true);
        vkp_json_begin_object(&state.json, NULL);
        vkp_json_begin_array(&state.json, "modules");
    }
    for (size_t i = 0; i < path_count; i++)
        add_path(&state, paths[i]);
    if (state.as_json) {
        vkp_json_end_array(&state.json);
        vkp_json_end_object(&state.json);
        vkp_json_finish(&state.json);
    }
    vkp_spirv_table_finish(&state.table, &state.out);
    return vkp_print_and_finish(&state.out) && !state.failed ? EXIT_SUCCESS : EXIT_FAILURE;
}

const vkp_command vkp_spirv_command = {
    .name = "spirv",
    .summary = "count the instructions in SPIR-V files",
    .main = spirv_main,
    .help =
        "usage: vkpulse spirv [--json] PATH...\n"
        "\n"
        "Counts the instructions in SPIR-V modules, by class, opcode and extended instruction.\n"
        "A folder is searched for modules, whatever their names. A file that cannot be read gets\n"
        "a message, the others are still counted, and the exit status is 1.\n"
        "\n"
        "  --json    print each module's counts as JSON\n"
        "\n"
        "example:\n"
        "  vkpulse spirv build/shaders\n",
};
