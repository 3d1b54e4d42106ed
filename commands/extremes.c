#include "commands/extremes.h"

#include "commands/conflict.h"
#include "formats/rows/sheet.h"
#include "opt/extremes.h"

typedef struct {
    session *session;
    const problem *problem;
    extremes *finder;
    extremes_request request;
    index_vec first;
    sheet *sheet;       /* made for the first row */
    bool shows_optimal; /* whether it has the columns for a row that is only the best so far */
    const char *why;    /* of the next row, or null */
    bool *noted;        /* by slot, and then by objective */
    bool cut_short;
} printer;

value_order session_order(session *s, bool greatest)
{
    value_order order = value_order_default(greatest);
    order.epsilon = flag_number(s, "--epsilon", order.epsilon);
    if (num_sign(order.epsilon) <= 0)
        env_fail(s->env, FAILURE_INPUT, "expected a number above 0 after --epsilon, found '%s'",
                 flag_text(s, "--epsilon"));
    session_range(s, &order.low, &order.high);
    order.max_length = session_max_length(s);
    return order;
}

/* ---- Notes ---- */

enum { MAX_SLOTS_NOTED = 20 };

static void note_slot_end(const printer *p, uint32_t index, optimum_kind end)
{
    const slot *s = &p->problem->slots.items[index];
    bool greatest = p->request.order.greatest;
    if (end == OPTIMUM_STRICT)
        note(p->session, "%s has no %s value, since its bound is strict; it is within --epsilon",
             s->name, greatest ? "greatest" : "least");
    else
        note(p->session, "%s is unbounded %s, so --range or --max-length limits it", s->name,
             greatest ? "above" : "below");
}

static void write_objective_name(text *out, const problem *p, uint32_t index)
{
    if (p->objectives.items[index].name)
        text_format(out, "objective %s", p->objectives.items[index].name);
    else
        text_format(out, "objective %u", index + 1);
}

static void note_ends(const printer *p, const extreme_row *found)
{
    uint32_t slot_count = p->problem->slots.count;
    uint32_t slots_noted = 0;
    for (uint32_t i = 0; i < slot_count + p->problem->objectives.count; i++) {
        optimum_kind end = i < slot_count ? found->ends[i] : found->optima[i - slot_count].kind;
        if (p->noted[i] || (end != OPTIMUM_STRICT && end != OPTIMUM_UNBOUNDED))
            continue;
        p->noted[i] = true;
        if (i < slot_count) {
            if (slots_noted++ < MAX_SLOTS_NOTED)
                note_slot_end(p, i, end);
            continue;
        }
        text name = text_in(p->session->pool);
        write_objective_name(&name, p->problem, i - slot_count);
        note(p->session, "%s %s", text_string(&name),
             end == OPTIMUM_STRICT ? "has a strict optimum; the row comes close to it"
                                   : "is unbounded, so no row is best for it");
    }
    if (slots_noted > MAX_SLOTS_NOTED)
        note(p->session, "%u more have a strict bound or none; 'sonde bounds' shows which",
             slots_noted - MAX_SLOTS_NOTED);
}

/* The proven bound of whatever was being optimised when the work ended, which it also notes. */
static cell note_best_so_far(const printer *p, const extreme_row *found)
{
    const problem *pr = p->problem;
    text message = text_in(p->session->pool);
    cell bound = cell_absent();
    uint32_t open = 0;
    while (open < pr->objectives.count && found->optima[open].kind != OPTIMUM_UNPROVED)
        open++;
    if (open < pr->objectives.count && found->optima[open].has_bound) {
        text_add(&message, "; ");
        write_objective_name(&message, pr, open);
        bound = cell_number(found->optima[open].bound);
    } else if (found->open.has_bound) {
        text_format(&message, "; %s", pr->slots.items[found->open_slot].name);
        bound = cell_slot(pr, found->open_slot, value_number(found->open.bound));
    }
    if (bound.kind != CELL_ABSENT) {
        text_add(&message, " cannot get past ");
        cell_write_plain(&message, &bound);
    }
    note(p->session, "%s: this row is the best so far%s", found->reason, text_string(&message));
    return bound;
}

/* ---- Rows ---- */

static void open_sheet(printer *p, bool shows_optimal, bool shows_bound)
{
    p->sheet = sheet_new(p->session->pool, session_row_style(p->session));
    p->shows_optimal = shows_optimal;
    sheet_add_fields(p->sheet, p->problem, NULL);
    if (p->why)
        sheet_add_note(p->sheet, "why");
    if (shows_optimal)
        sheet_add_note(p->sheet, "optimal");
    if (shows_bound)
        sheet_add_note(p->sheet, "bound");
    sheet_write_header(p->sheet, &p->session->out);
}

/* A row that is only the best so far is left out if it is too late to mark it. */
static bool print_row(void *context, const extreme_row *found)
{
    printer *p = context;
    bool paused = limits_pause(p->session->env, true);
    p->cut_short |= found->reason != NULL;
    cell bound = found->reason && !p->sheet ? note_best_so_far(p, found) : cell_absent();
    if (!p->sheet)
        open_sheet(p, found->reason != NULL, bound.kind != CELL_ABSENT);
    if (found->reason && !p->shows_optimal) {
        note(p->session, "%s: there may be more rows", found->reason);
    } else {
        note_ends(p, found);
        cell notes[] = {cell_text(p->why), cell_bool(!found->reason), bound};
        sheet_write_row(p->sheet, &p->session->out, found->row, notes + !p->why);
        output_ready(p->session);
    }
    limits_pause(p->session->env, paused);
    return !p->cut_short;
}

static exit_status conclude(const printer *p, const extreme_row *last)
{
    if (last->answer != ANSWER_SAT && !p->sheet)
        return report_no_row(p->session, p->problem, last->answer, last->reason);
    if (last->answer == ANSWER_UNKNOWN)
        note(p->session, "%s: there may be more rows", last->reason);
    return p->cut_short || last->answer == ANSWER_UNKNOWN ? STATUS_UNDECIDED : STATUS_DONE;
}

static void take_first(printer *p, const uint32_t *fields, uint32_t count)
{
    p->first.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const field *f = &p->problem->fields.items[fields[i]];
        for (uint32_t at = 0; at < f->slot_count; at++)
            vec_push(p->session->pool, &p->first, f->slot + at);
    }
    p->request.first = p->first.items;
    p->request.first_count = p->first.count;
}

static const extreme_row *find_and_print(printer *p)
{
    const extreme_row *found = extremes_find(p->finder, p->problem, &p->request);
    if (found->answer == ANSWER_SAT)
        print_row(p, found);
    return found;
}

static exit_status print_box(printer *p, const index_vec *fields)
{
    const extreme_row *last = NULL;
    text why = text_in(p->session->pool);
    vec_each (index, fields) {
        why.length = 0;
        text_format(&why, "%s %s", p->request.order.greatest ? "greatest" : "least",
                    p->problem->fields.items[*index].name);
        p->why = text_string(&why);
        take_first(p, index, 1);
        last = find_and_print(p);
        if (last->answer != ANSWER_SAT || p->cut_short)
            break;
    }
    return conclude(p, last ? last : find_and_print(p));
}

static printer printer_for(session *s, const problem *pr, value_order order)
{
    size_t notable = (size_t)pr->slots.count + pr->objectives.count + 1;
    return (printer){.session = s,
                     .problem = pr,
                     .finder = extremes_new(s->pool, s->terms),
                     .request = {.order = order},
                     .noted = pool_array(s->pool, bool, notable)};
}

static exit_status run_extremes(session *s, bool greatest)
{
    value_order order = session_order(s, greatest);
    priority how = (priority)flag_choice(s, "--priority", PRIORITY_LEX);
    printer p = printer_for(s, session_problem(s), order);
    index_vec fields = session_fields(s, p.problem);
    if (how == PRIORITY_BOX)
        return print_box(&p, &fields);
    take_first(&p, fields.items, fields.count);
    if (how == PRIORITY_PARETO)
        return conclude(&p, extremes_front(p.finder, p.problem, &p.request, print_row, &p));
    return conclude(&p, find_and_print(&p));
}

exit_status solve_problem(session *s, problem *p)
{
    printer one = printer_for(s, p, value_order_default(false));
    one.request.any = true;
    return conclude(&one, find_and_print(&one));
}

static exit_status run_min(session *s)
{
    return run_extremes(s, false);
}

static exit_status run_max(session *s)
{
    return run_extremes(s, true);
}

static const flag extremes_flags[] = {
    {"--priority", "lex|box|pareto",
     "variables in turn (default), a row for each variable, or every row that none beats"},
    EPSILON_FLAG,
    {NULL, NULL, NULL},
};

const command min_command = {
    .name = "min",
    .operands = "FILE",
    .summary = "the least row, variables taken in order of declaration",
    .example = "sonde min examples/subscription.sonde --vars price,end",
    .shared_flags = TAKES_VARS | TAKES_RANGE | TAKES_MAX_LENGTH,
    .flags = extremes_flags,
    .run = run_min,
};

const command max_command = {
    .name = "max",
    .operands = "FILE",
    .summary = "the greatest row, variables taken in order of declaration",
    .example = "sonde max examples/sum.smt2 --priority box",
    .shared_flags = TAKES_VARS | TAKES_RANGE | TAKES_MAX_LENGTH,
    .flags = extremes_flags,
    .run = run_max,
};
