/* Writing to the standard error of a program that is not ours. */
#ifndef VKP_PROFILE_SAY_H
#define VKP_PROFILE_SAY_H

/*
 * One line, in one write. It keeps errno, cancels no thread, and kills nobody if nobody reads it.
 */
__attribute__((format(printf, 1, 2))) void vkp_say(const char *format, ...);

#endif
