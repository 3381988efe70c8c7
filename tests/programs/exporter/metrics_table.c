/* Prints the table of metrics as docs/metrics.md must end. */
#include "exporter/registry/metrics.h"

#include <stdio.h>

static void print_row(const vkp_metric *metric)
{
    printf("| `%s` | %s |", metric->name, vkp_metric_type_name(metric->type));
    for (uint32_t i = 0; i < vkp_source_label_count(metric->source); i++)
        printf("%s `%s`", i ? "," : "", metric->source->labels[i]);
    printf(" | %s |\n", metric->help);
}

int main(void)
{
    for (vkp_group group = 0; group < VKP_GROUP_COUNT; group++) {
        printf("\n### `%s`\n\n| Metric | Type | Labels | Meaning |\n| --- | --- | --- | --- |\n",
               vkp_group_names[group]);
        for (size_t i = 0; i < vkp_metric_count; i++) {
            if (vkp_metrics[i].group == group)
                print_row(&vkp_metrics[i]);
        }
    }
    return 0;
}
