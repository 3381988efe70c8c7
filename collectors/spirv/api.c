/* The functions of <vkpulse/shaders.h>. */
#include "collectors/core/process.h"
#include "collectors/spirv/counted.h"
#include "collectors/spirv/describe.h"
#include "collectors/spirv/shaders.h"
#include "profile/lock.h"
#include "profile/names.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vkpulse/shaders.h>

typedef struct registration {
    uint32_t references; /* the table's, and one for each call under way */
    vkp_counted counted;
    vkp_spirv_problem problem; /* why `counted` has only its code and id */
    vkp_blob description;
    vkp_shader shader; /* a view of `description` */
    char *name;        /* may be NULL */
    uint64_t caller_id;
    uint32_t published_in; /* one more than the generation of the process whose profile has it */
} registration;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static vkp_map registrations; /* by a hash of the caller's id, which may be zero */
static __thread const char *last_error;

/* A child keeps its parent's shaders, unless the fork caught the table changing. */
static void leave_parent(void)
{
    if (!pthread_mutex_trylock(&lock)) {
        pthread_mutex_unlock(&lock);
        return;
    }
    registrations = (vkp_map){0};
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

__attribute__((constructor)) static void on_load(void)
{
    vkp_process_at_fork(leave_parent);
}

static bool fail(const char *reason)
{
    last_error = reason;
    return false;
}

static bool succeeds(vkp_spirv_problem problem)
{
    return !problem || fail(vkp_spirv_problem_message(problem));
}

static void release(registration **held)
{
    registration *entry = *held;
    if (!entry || __atomic_sub_fetch(&entry->references, 1, __ATOMIC_ACQ_REL))
        return;
    vkp_counted_finish(&entry->counted);
    free(entry->description.at);
    free(entry->name);
    free(entry);
}

#define HELD __attribute__((cleanup(release))) registration

static uint64_t key_of(uint64_t id)
{
    return vkp_hash(&id, sizeof id, 0);
}

/* Puts the shader in this process's profile. A forked child's starts empty. */
static void publish(registration *entry)
{
    uint32_t generation = vkp_process_generation() + 1;
    if (__atomic_load_n(&entry->published_in, __ATOMIC_ACQUIRE) == generation)
        return;
    uint64_t shader = vkp_shader_register(entry->counted.code.at, VKP_BYTES(entry->counted.code));
    char id_text[24];
    snprintf(id_text, sizeof id_text, "%" PRIu64, entry->caller_id);
    vkp_shader_note(shader, VKP_NOTE_CALLER_ID, id_text);
    vkp_shader_set_name(shader, entry->name);
    __atomic_store_n(&entry->published_in, generation, __ATOMIC_RELEASE);
}

static registration *hold(uint64_t id)
{
    vkp_lock(&lock);
    registration *entry = (registration *)(uintptr_t)vkp_map_get(&registrations, key_of(id));
    if (entry)
        __atomic_add_fetch(&entry->references, 1, __ATOMIC_RELAXED);
    vkp_unlock(&lock);
    if (entry)
        publish(entry);
    else
        fail("no shader is registered under this id");
    return entry;
}

static bool has_blocks(const registration *entry)
{
    if (entry && entry->problem)
        vkp_counted_refuse(entry->counted.id, entry->problem);
    return entry && succeeds(entry->problem);
}

const char *vkp_spirv_error(void)
{
    return last_error;
}

static vkp_spirv_problem describe(registration *entry)
{
    const vkp_words *code = &entry->counted.code;
    vkp_module module = {.words = code->at, .word_count = code->count};
    vkp_spirv_problem problem =
        code->count ? vkp_module_describe(&module, entry->counted.id, &entry->description)
                    : entry->problem;
    if (!problem)
        vkp_shader_decode(&entry->shader, entry->description.at, entry->description.count);
    return problem;
}

bool vkp_spirv_register(uint64_t id, const char *name, const uint32_t *code, size_t bytes)
{
    if (vkp_shader_mode_read() == VKP_SHADERS_OFF)
        return fail("counting shaders is off");
    registration *entry = calloc(1, sizeof *entry);
    if (!entry)
        return succeeds(VKP_SPIRV_NO_MEMORY);
    entry->references = 1;
    entry->problem = vkp_counted_init(&entry->counted, code, bytes);
    entry->caller_id = id;
    entry->name = name ? strdup(name) : NULL;
    vkp_spirv_problem problem = name && !entry->name ? VKP_SPIRV_NO_MEMORY : describe(entry);
    if (!succeeds(problem)) {
        vkp_counted_refuse(0, problem);
        release(&entry);
        return false;
    }

    publish(entry);
    vkp_lock(&lock);
    registration *replaced = (registration *)(uintptr_t)vkp_map_get(&registrations, key_of(id));
    bool is_kept = vkp_map_put(&registrations, key_of(id), (uintptr_t)entry);
    vkp_unlock(&lock);
    release(is_kept ? &replaced : &entry);
    return is_kept || succeeds(VKP_SPIRV_NO_MEMORY);
}

void vkp_spirv_unregister(uint64_t id)
{
    vkp_lock(&lock);
    registration *entry = (registration *)(uintptr_t)vkp_map_remove(&registrations, key_of(id));
    vkp_unlock(&lock);
    release(&entry);
}

size_t vkp_spirv_counter_count(uint64_t id)
{
    HELD *entry = hold(id);
    return has_blocks(entry) ? entry->counted.plan.counter_count : 0;
}

uint32_t *vkp_spirv_rewrite(uint64_t id, const vkp_spirv_target *target, size_t *bytes)
{
    HELD *entry = hold(id);
    if (!has_blocks(entry))
        return NULL;
    if (!target || !bytes || !target->address || target->address % sizeof(uint64_t)) {
        fail("a rewrite needs an address that is a multiple of 8, and a place for the size");
        return NULL;
    }
    vkp_rewrite_options options = {.address = target->address,
                                   .storing_stages = UINT32_MAX,
                                   .subgroup_stages = target->subgroup_stages};
    vkp_words code = {0};
    if (!succeeds(vkp_counted_rewrite(&entry->counted, &options, &code)))
        return NULL;
    *bytes = VKP_BYTES(code);
    return code.at;
}

bool vkp_spirv_add_counters(uint64_t id, const uint64_t *counters, size_t count)
{
    HELD *entry = hold(id);
    if (!has_blocks(entry))
        return false;
    const vkp_plan *plan = &entry->counted.plan;
    if (!counters || count != plan->counter_count)
        return fail("the number of counters is not vkp_spirv_counter_count's");
    uint64_t *counts = calloc(plan->flow.block_count, sizeof *counts);
    vkp_spirv_problem problem =
        counts ? vkp_plan_solve(plan, counters, counts) : VKP_SPIRV_NO_MEMORY;
    if (problem)
        vkp_counted_refuse(entry->counted.id, problem);
    else
        vkp_counted_add(&entry->counted, VKP_EXECUTED, counts);
    free(counts);
    return succeeds(problem);
}

size_t vkp_spirv_block_count(uint64_t id)
{
    HELD *entry = hold(id);
    return has_blocks(entry) ? entry->counted.plan.flow.block_count : 0;
}

uint32_t vkp_spirv_block_label(uint64_t id, size_t block)
{
    HELD *entry = hold(id);
    if (!has_blocks(entry))
        return 0;
    const vkp_flow *flow = &entry->counted.plan.flow;
    return block < flow->block_count ? flow->blocks[block].label : fail("there is no such block");
}

bool vkp_spirv_add_blocks(uint64_t id, const uint64_t *counts, size_t count)
{
    HELD *entry = hold(id);
    if (!has_blocks(entry))
        return false;
    if (!counts || count != entry->counted.plan.flow.block_count)
        return fail("the number of counts is not vkp_spirv_block_count's");
    vkp_counted_add(&entry->counted, VKP_EXECUTED, counts);
    return true;
}

static bool contains(const vkp_shader *shader, uint32_t opcode)
{
    for (uint32_t i = 0; i < shader->header.opcode_count; i++) {
        if (shader->opcodes[i].opcode == opcode)
            return true;
    }
    return false;
}

bool vkp_spirv_add_opcodes(uint64_t id, const vkp_spirv_opcode *opcodes, size_t count)
{
    HELD *entry = hold(id);
    if (!entry)
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!opcodes || (opcodes[i].executions && !contains(&entry->shader, opcodes[i].opcode)))
            return fail("an opcode that the module does not contain cannot have run");
    }
    vkp_executed executed = {0};
    for (size_t i = 0; i < count; i++)
        vkp_executed_add(&executed, opcodes[i].opcode,
                         vkp_shader_opcode_class(&entry->shader, opcodes[i].opcode),
                         opcodes[i].executions);
    vkp_counted_add_opcodes(entry->counted.id, &executed);
    vkp_executed_finish(&executed);
    return true;
}
