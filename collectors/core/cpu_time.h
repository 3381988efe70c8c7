/*
 * The processor time of the whole process since its segment was made. It tells a program that is
 * bound by the CPU from one that sleeps.
 */
#ifndef VKP_COLLECTORS_CORE_CPU_TIME_H
#define VKP_COLLECTORS_CORE_CPU_TIME_H

/* As the segment is made. */
void vkp_cpu_time_begin(void);

/* Brings the segment up to date, with a system call. One thread at a time may call it. */
void vkp_cpu_time_publish(void);

#endif
