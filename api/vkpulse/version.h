/* The version of vkpulse that these headers belong to. */
#ifndef VKPULSE_VERSION_H
#define VKPULSE_VERSION_H

#define VKP_VERSION "0.1.0"

#endif
