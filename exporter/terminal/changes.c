#include "exporter/terminal/changes.h"

#include "exporter/formats/titles.h"

enum {
    CELLS = 7,
    CAUSES_NAMED = 5
};

typedef struct printing {
    vkp_page *page;
    vkp_buffer *out;
    const vkp_comparison *comparison;
    bool markdown;
} printing;

static const char *const kind_names[] = {
    [VKP_MEASURE_FRAME] = "frames",
    [VKP_MEASURE_CPU] = "CPU",
    [VKP_MEASURE_GPU] = "GPU",
    [VKP_MEASURE_GPU_TOTAL] = "GPU",
    [VKP_MEASURE_STATIC] = "static",
    [VKP_MEASURE_EXECUTED] = "executed",
    [VKP_MEASURE_EXECUTED_TOTAL] = "executed",
    [VKP_MEASURE_ESTIMATED] = "sampled",
};

/* In Markdown, programs' text stands in code spans, which only these two characters could end. */
static void add_text(const printing *state, const char *text)
{
    vkp_buffer_add_name(state->out, text, state->markdown ? "`|" : "");
}

static void add_path(const printing *state, const vkp_measure *measure)
{
    const vkp_measure *parent = measure->parent;
    if (parent && (parent->parent || state->comparison->app_count > 1)) {
        add_path(state, parent);
        vkp_buffer_add_text(state->out, parent->parent ? "/" : ": ");
    }
    add_text(state, measure->name);
}

static void add_name(const printing *state, const vkp_measure *measure)
{
    vkp_buffer_add_text(state->out, state->markdown ? "`" : "");
    add_path(state, measure);
    vkp_buffer_add_text(state->out, state->markdown ? "`" : "");
}

static void add_cells(const printing *state, const char *const cells[CELLS], vkp_style style)
{
    static const int widths[CELLS] = {-9, 8, 7, 9, 9, -10, -8};
    for (int i = 0; i < CELLS; i++) {
        if (i < 2)
            vkp_page_style(state->page, style);
        if (state->markdown)
            vkp_buffer_print(state->out, !i && style == VKP_RED ? "| **%s** " : "| %s ", cells[i]);
        else
            vkp_buffer_print(state->out, "%*s ", widths[i], cells[i]);
        if (i == 1)
            vkp_page_style(state->page, VKP_PLAIN);
    }
    vkp_buffer_add_text(state->out, state->markdown ? "| " : "");
}

static vkp_figure value_of(const vkp_measure *measure, vkp_side side)
{
    if (!measure->runs[side])
        return (vkp_figure){"-"};
    return measure->kind >= VKP_MEASURE_STATIC ? vkp_count_figure(measure->values[side])
                                               : vkp_duration_figure(measure->values[side]);
}

static vkp_figure relative(const vkp_measure *measure, const char *sign, double amount)
{
    vkp_figure figure = {"-"};
    if (measure->runs[VKP_NEW] && measure->values[VKP_OLD] > 0)
        snprintf(figure.text, sizeof figure.text, "%s%.30s", sign,
                 vkp_share_figure(amount / measure->values[VKP_OLD]).text);
    return figure;
}

static vkp_figure change_of(const vkp_measure *measure)
{
    double change = measure->values[VKP_NEW] - measure->values[VKP_OLD];
    return change < 0 ? relative(measure, "-", -change) : relative(measure, "+", change);
}

static void print_change(const printing *state, const vkp_measure *measure)
{
    static const struct {
        const char *of_time, *of_count;
        vkp_style style;
    } changes[] = {
        [VKP_SLOWER] = {"slower", "more", VKP_YELLOW},
        [VKP_FASTER] = {"faster", "fewer", VKP_GREEN},
        [VKP_UNSURE] = {"unsure", "unsure", VKP_YELLOW},
        [VKP_APPEARED] = {"appeared", "appeared", VKP_CYAN},
        [VKP_VANISHED] = {"vanished", "vanished", VKP_CYAN},
    };
    static const char *const bases[VKP_BASES] = {"per frame", "per call", "per submit", "in all"};
    const char *word = measure->kind >= VKP_MEASURE_STATIC ? changes[measure->change].of_count
                                                           : changes[measure->change].of_time;
    vkp_figure change = change_of(measure), noise = relative(measure, "", measure->noise);
    vkp_figure old = value_of(measure, VKP_OLD), new = value_of(measure, VKP_NEW);
    const char *const cells[CELLS] = {
        measure->regressed ? "REGRESSED" : word,
        change.text,
        noise.text,
        old.text,
        new.text,
        bases[measure->basis],
        kind_names[measure->kind],
    };
    add_cells(state, cells, measure->regressed ? VKP_RED : changes[measure->change].style);
    add_name(state, measure);
    vkp_buffer_add_text(state->out, state->markdown ? " |\n" : "\n");
}

static void print_table(const printing *state, uint32_t limit)
{
    static const char *const headings[CELLS] = {"verdict", "change", "noise", "old",
                                                "new",     "basis",  "kind"};
    const vkp_comparison *comparison = state->comparison;
    add_cells(state, headings, VKP_PLAIN);
    vkp_buffer_add_text(
        state->out,
        state->markdown ? "name |\n| --- | --: | --: | --: | --: | --- | --- | --- |\n" : "name\n");
    size_t left_out = 0;
    bool is_unsure = false;
    for (size_t i = 0; i < comparison->change_count; i++) {
        const vkp_measure *measure = comparison->changes[i];
        bool is_shown = i < limit || measure->regressed;
        if (is_shown)
            print_change(state, measure);
        left_out += !is_shown;
        is_unsure |= is_shown && measure->change == VKP_UNSURE;
    }
    if (left_out)
        vkp_buffer_print(state->out, "\nAnd %zu smaller change%s, which --limit would show.\n",
                         left_out, vkp_plural(left_out));
    if (is_unsure)
        vkp_buffer_add_text(state->out,
                            "\nUnsure: the mean rose through the slowest calls alone, as it also "
                            "does on a busy machine.\nThree runs a side, or --mean, decide.\n");
    vkp_buffer_add_text(state->out, "\n");
}

/* Sections say more than the totals that they add up to. */
static void print_causes(const printing *state)
{
    const vkp_comparison *comparison = state->comparison;
    size_t named = 0;
    for (int with_totals = 0; with_totals < 2 && !named; with_totals++) {
        for (size_t i = 0; i < comparison->change_count && named < CAUSES_NAMED; i++) {
            const vkp_measure *measure = comparison->changes[i];
            bool is_section = measure->kind == VKP_MEASURE_CPU || measure->kind == VKP_MEASURE_GPU;
            if (!vkp_measure_is_cause(measure) || !(is_section || with_totals))
                continue;
            vkp_buffer_add_text(state->out, named++ ? ", " : " Look first at ");
            add_name(state, measure);
            vkp_buffer_print(state->out, " (%s)", change_of(measure).text);
        }
    }
    vkp_buffer_add_text(state->out, named ? "." : "");
}

static void print_verdict(const printing *state)
{
    const vkp_comparison *comparison = state->comparison;
    size_t count = comparison->regression_count;
    vkp_page_style(state->page, count ? VKP_RED : VKP_GREEN);
    vkp_buffer_add_text(state->out, state->markdown ? "**" : "");
    if (count)
        vkp_buffer_print(state->out, "%zu regression%s", count, vkp_plural(count));
    else
        vkp_buffer_add_text(state->out, "No regression");
    vkp_buffer_print(state->out, " above %g%%%s", comparison->rules.threshold * 100,
                     state->markdown ? "**" : "");
    vkp_page_style(state->page, VKP_PLAIN);
    vkp_buffer_print(state->out, " in %zu measure%s, from %u old and %u new run%s.",
                     comparison->compared_count, vkp_plural(comparison->compared_count),
                     comparison->run_counts[VKP_OLD], comparison->run_counts[VKP_NEW],
                     vkp_plural(comparison->run_counts[VKP_NEW]));
    print_causes(state);
    vkp_buffer_add_text(state->out, state->markdown ? "\n\n" : "\n");
}

static void print_warnings(const printing *state)
{
    const vkp_buffer *warnings = &state->comparison->warnings;
    for (size_t at = 0; at < warnings->length; at += strlen(warnings->data + at) + 1) {
        vkp_buffer_add_text(state->out, "> Warning: `");
        add_text(state, warnings->data + at);
        vkp_buffer_add_text(state->out, "`\n\n");
    }
}

void vkp_print_changes(vkp_page *page, const vkp_comparison *comparison, uint32_t limit,
                       bool markdown)
{
    printing state = {page, &page->text, comparison, markdown};
    /* A page is read from its top, and a terminal from its bottom. */
    if (markdown) {
        print_verdict(&state);
        print_warnings(&state);
    }
    if (comparison->change_count)
        print_table(&state, limit);
    if (!markdown)
        print_verdict(&state);
}
