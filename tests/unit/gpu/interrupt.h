/* Races on one thread: a signal stops code at any instruction, far more often than a thread would.
 */
#ifndef VKP_TESTS_UNIT_GPU_INTERRUPT_H
#define VKP_TESTS_UNIT_GPU_INTERRUPT_H

/* Repeats `step` until `interruption` has cut in some thousand times. */
void interrupt_often(void (*step)(void), void (*interruption)(void));

#endif
