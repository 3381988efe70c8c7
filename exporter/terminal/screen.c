#include "exporter/terminal/screen.h"

#include "exporter/terminal/rows.h"
#include "exporter/terminal/tables.h"
#include "profile/clock.h"

#include <curses.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <sys/param.h>
#include <unistd.h>

#define KEYS "q quit  arrows move, fold  s sort  f flat  / search  c totals  p pause"

enum {
    FIRST_ROW_LINE = 2,
    NAME_WIDTH = 32,
    GROUP_PAIR = 1,
    ESCAPE = 27,
    DELETE = 127,
    ESCAPE_DELAY_MS = 50
};

typedef struct screen {
    vkp_feed *feed;
    vkp_outline_options options;
    vkp_outline outline;
    vkp_map folded;
    size_t selected, first_shown;
    uint64_t selected_key; /* so that the selection stays with its row as the order changes */
    char search[64];
    bool is_typing, is_paused, shows_totals, has_colour;
    vkp_buffer line;
} screen;

static volatile sig_atomic_t ending_signal;

static void on_signal(int number)
{
    ending_signal = number;
}

static size_t visible_rows(void)
{
    return (size_t)MAX(LINES - FIRST_ROW_LINE - 1, 1);
}

static void select_row(screen *state, ptrdiff_t index)
{
    size_t count = vkp_outline_count(&state->outline);
    state->selected = (size_t)MAX(MIN(index, (ptrdiff_t)count - 1), 0);
    if (count)
        state->selected_key = vkp_outline_row(&state->outline, state->selected)->key;
}

static const vkp_profile *shown_profile(const screen *state)
{
    const vkp_feed *feed = state->feed;
    return state->shows_totals || !feed->recent ? feed->totals : feed->recent;
}

static void rebuild(screen *state)
{
    vkp_outline_finish(&state->outline);
    state->options.filter = *state->search ? state->search : NULL;
    /* A match must not hide in a fold. */
    state->options.folded = *state->search ? NULL : &state->folded;
    for (const vkp_app *app = shown_profile(state)->apps; app; app = app->next)
        vkp_outline_add(&state->outline, app, &state->options);
    size_t count = vkp_outline_count(&state->outline);
    /* The key stays while its row is hidden, so the selection returns with it. */
    state->selected = count ? MIN(state->selected, count - 1) : 0;
    for (size_t i = 0; i < count; i++) {
        if (vkp_outline_row(&state->outline, i)->key == state->selected_key)
            state->selected = i;
    }
}

/* In a window of one line, ncurses cuts the text off, however wide its characters are. */
static void draw_line(screen *state, int y, attr_t attributes)
{
    WINDOW *window = y >= 0 && y < LINES ? derwin(stdscr, 1, COLS, y, 0) : NULL;
    if (window) {
        wbkgd(window, attributes);
        if (state->line.length)
            waddnstr(window, state->line.data, (int)state->line.length);
        delwin(window);
    }
    state->line.length = 0;
}

static void draw_status(screen *state)
{
    const vkp_feed *feed = state->feed;
    vkp_buffer_print(&state->line, "vkpulse top: %s, %s by %s%s",
                     shown_profile(state) == feed->totals ? "totals" : "latest interval",
                     state->options.flat ? "flat" : "tree", vkp_order_name(state->options.order),
                     state->is_paused ? ", paused" : "");
    if (*state->search)
        vkp_buffer_print(&state->line, ", matching \"%s\"", state->search);
    draw_line(state, 0, A_BOLD);

    if (state->is_typing)
        vkp_buffer_print(&state->line, "search: %s_  (Enter keeps it, Esc drops it)",
                         state->search);
    else if (feed->problem.length)
        vkp_buffer_print(&state->line, "not current: %s", feed->problem.data);
    else
        vkp_buffer_add_text(&state->line, KEYS);
    draw_line(state, LINES - 1, A_REVERSE);
}

static void draw_rows(screen *state, const vkp_layout *layout)
{
    size_t count = vkp_outline_count(&state->outline), room = visible_rows();
    size_t first = MIN(MIN(state->first_shown, state->selected), count - MIN(count, room));
    if (state->selected >= first + room)
        first = state->selected + 1 - room;
    state->first_shown = first;
    for (size_t i = first; i < MIN(count, first + room); i++) {
        const vkp_row *row = vkp_outline_row(&state->outline, i);
        attr_t attributes = i == state->selected ? A_REVERSE : A_NORMAL;
        if (row->kind == VKP_ROW_APP)
            attributes |= A_BOLD;
        if (row->kind == VKP_ROW_GROUP && state->has_colour)
            attributes |= COLOR_PAIR(GROUP_PAIR);
        vkp_row_print(&state->line, row, layout);
        draw_line(state, FIRST_ROW_LINE + (int)(i - first), attributes);
    }
    if (!count) {
        vkp_buffer_add_text(&state->line, VKP_NOTHING_MEASURED);
        draw_line(state, FIRST_ROW_LINE, A_NORMAL);
    }
}

static void draw(screen *state)
{
    erase();
    vkp_layout layout =
        vkp_layout_choose(&state->outline, &state->options, (unsigned)MAX(COLS - NAME_WIDTH, 0));
    layout.marks_folds = true;
    vkp_row_print_heading(&state->line, &layout);
    draw_line(state, 1, A_UNDERLINE);
    draw_rows(state, &layout);
    draw_status(state);
    refresh();
}

static void fold(screen *state, int key)
{
    if (!vkp_outline_count(&state->outline))
        return;
    const vkp_row *row = vkp_outline_row(&state->outline, state->selected);
    state->selected_key = row->key;
    if (row->is_folded && key != KEY_LEFT) {
        vkp_map_remove(&state->folded, row->key);
    } else if (row->can_fold && !row->is_folded && key != KEY_RIGHT) {
        vkp_map_put(&state->folded, row->key, 1);
    } else if (key == KEY_LEFT) {
        size_t parent = state->selected;
        while (parent && row->depth &&
               vkp_outline_row(&state->outline, parent)->depth >= row->depth)
            parent--;
        select_row(state, (ptrdiff_t)parent);
    }
}

static void type(screen *state, int key)
{
    size_t length = strlen(state->search);
    if (key == KEY_BACKSPACE || key == DELETE || key == '\b') {
        while (length && (state->search[--length] & 0xc0) == 0x80) /* inside a character */
            continue;
    } else if (key == '\n' || key == KEY_ENTER || key == ESCAPE) {
        state->is_typing = false;
        length = key == ESCAPE ? 0 : length;
    } else if (key >= ' ' && key <= UINT8_MAX && length + 1 < sizeof state->search) {
        state->search[length++] = (char)key;
    }
    state->search[length] = '\0';
}

/* How many rows a key moves the selection. */
static ptrdiff_t movement(const screen *state, int key)
{
    ptrdiff_t page = (ptrdiff_t)visible_rows(), all = (ptrdiff_t)vkp_outline_count(&state->outline);
    const struct {
        int key, letter;
        ptrdiff_t rows;
    } moves[] = {
        {KEY_DOWN, 'j', 1},      {KEY_UP, 'k', -1},   {KEY_NPAGE, 'd', page},
        {KEY_PPAGE, 'u', -page}, {KEY_END, 'G', all}, {KEY_HOME, 'g', -all},
    };
    for (size_t i = 0; i < sizeof moves / sizeof *moves; i++) {
        if (key == moves[i].key || (key == moves[i].letter && !state->is_typing))
            return moves[i].rows;
    }
    return 0;
}

static void obey(screen *state, int key)
{
    ptrdiff_t rows = movement(state, key);
    if (rows) {
        select_row(state, (ptrdiff_t)state->selected + rows);
        return;
    }
    if (state->is_typing || key == ESCAPE)
        type(state, key);
    else if (key == KEY_LEFT || key == KEY_RIGHT || key == ' ' || key == '\n')
        fold(state, key);
    else if (key == 's' || key == 'S')
        state->options.order =
            (state->options.order + (key == 's' ? 1 : VKP_ORDERS - 1)) % VKP_ORDERS;
    else if (key == 'f')
        state->options.flat = !state->options.flat;
    else if (key == 'c')
        state->shows_totals = !state->shows_totals;
    else if (key == 'p')
        state->is_paused = !state->is_paused;
    else if (key == '/')
        state->is_typing = true;
    rebuild(state);
}

/* A terminal that has gone away makes every read return at once. */
static bool has_hung_up(void)
{
    struct pollfd input = {.fd = STDIN_FILENO};
    return poll(&input, 1, 0) > 0;
}

static void loop(screen *state, uint64_t interval_ns, uint32_t count)
{
    uint64_t due_ns = vkp_monotonic_ns() + interval_ns;
    for (uint32_t shown = 1; !ending_signal && !has_hung_up();) {
        draw(state);
        uint64_t left_ns = due_ns - MIN(due_ns, vkp_monotonic_ns());
        timeout((int)((MIN(left_ns, VKP_SECOND_NS) + 999999) / 1000000));
        int key = getch();
        if (key == 'q' && !state->is_typing)
            return;
        if (key != ERR)
            obey(state, key);
        if (vkp_monotonic_ns() < due_ns)
            continue;
        if (!state->is_paused && shown++ == count)
            return;
        if (!state->is_paused && vkp_feed_update(state->feed))
            rebuild(state);
        due_ns = vkp_monotonic_ns() + interval_ns;
    }
}

bool vkp_screen_run(vkp_feed *feed, const vkp_outline_options *options, uint64_t interval_ns,
                    uint32_t count)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    setlocale(LC_CTYPE, "");
    SCREEN *terminal = newterm(NULL, stdout, stdin);
    if (!terminal)
        return false;
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        sigaction(signals[i], &(struct sigaction){.sa_handler = on_signal}, NULL);
    cbreak();
    noecho();
    curs_set(0);
    keypad(stdscr, true);
    set_escdelay(ESCAPE_DELAY_MS);

    screen state = {.feed = feed, .options = *options};
    state.options.with_idle = true;
    snprintf(state.search, sizeof state.search, "%s", options->filter ? options->filter : "");
    state.has_colour = vkp_wants_colour(STDOUT_FILENO) && start_color() == OK &&
                       use_default_colors() == OK && init_pair(GROUP_PAIR, COLOR_CYAN, -1) == OK;
    rebuild(&state);
    loop(&state, interval_ns, count);

    endwin();
    delscreen(terminal);
    vkp_outline_finish(&state.outline);
    vkp_map_finish(&state.folded);
    vkp_buffer_finish(&state.line);
    if (ending_signal) {
        signal(ending_signal, SIG_DFL);
        raise(ending_signal);
    }
    return true;
}
