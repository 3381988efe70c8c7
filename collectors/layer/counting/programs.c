/* Programs, and the list of those whose counts have yet to reach the segment. */
#include "collectors/layer/counting/state.h"

bool vkp_program_add(vkp_program *program, vkp_probe *probe)
{
    VKP_FOR_EACH (part, program->parts) {
        if (part->probe == probe)
            return true;
    }
    if (!VKP_PUSH(program->parts, (struct vkp_part){probe, NULL}))
        return false;
    probe->references++;
    return true;
}

void vkp_program_release(vkp_counting_device *counting, vkp_program *program)
{
    if (!program || --program->references)
        return;
    VKP_FOR_EACH (part, program->parts) {
        vkp_probe_release(counting, part->probe);
        free(part->estimates);
    }
    free(program->parts.at);
    free(program);
}

void vkp_program_refuse(const vkp_program *program, vkp_spirv_problem problem)
{
    VKP_FOR_EACH (part, program->parts)
        vkp_counted_refuse(part->probe->source->counted.id, problem);
}

void vkp_program_list(vkp_counting_device *counting, vkp_program *program)
{
    if (program->is_listed)
        return;
    program->is_listed = true;
    program->references++;
    program->next_listed = counting->listed;
    counting->listed = program;
}

/* False if it has to wait for its first sample. */
static bool publish(const vkp_counting_device *counting, vkp_program *program, bool is_last)
{
    if (!counting->is_sampled) {
        VKP_FOR_EACH (part, program->parts)
            vkp_probe_publish(part->probe);
    } else if (program->sampled_work > 0) {
        vkp_sampling_publish(program);
    } else if (!is_last && program->references > 1) {
        return false;
    } else if (!program->was_reused) {
        vkp_program_refuse(program, VKP_SPIRV_NOT_SAMPLED);
    }
    return true;
}

void vkp_programs_publish(vkp_counting_device *counting, bool is_last)
{
    for (vkp_program **link = &counting->listed, *program; (program = *link);) {
        if (!publish(counting, program, is_last)) {
            link = &program->next_listed;
            continue;
        }
        *link = program->next_listed;
        program->is_listed = false;
        vkp_program_release(counting, program);
    }
}
