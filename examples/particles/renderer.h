/*
 * The example's GPU work: two compute passes and two render passes. Any failure ends the program.
 */
#ifndef PARTICLES_RENDERER_H
#define PARTICLES_RENDERER_H

#include <stdint.h>

struct renderer *renderer_create(void);
void renderer_destroy(struct renderer *renderer);

void renderer_record(struct renderer *renderer, uint32_t frame);
void renderer_submit(struct renderer *renderer);
void renderer_wait(struct renderer *renderer);

#endif
