/* Time that a thread spends in something other than a section, such as a wait or a compile. */
#ifndef VKP_COLLECTORS_CPU_SPANS_H
#define VKP_COLLECTORS_CPU_SPANS_H

#include "collectors/core/nodes.h"

/* Records a sample on the calling thread's track, unless measuring is stopped. It takes no lock. */
void vkp_span_record(vkp_ref node, uint64_t start_ns, uint64_t end_ns);

#endif
