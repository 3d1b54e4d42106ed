#include "commands/run/machine_link.h"

#include "formats/suites/machine.h"

/* In seconds, without --wait: for an output that the model allows but does not call for. */
static const double usual_optional_wait = 0.2;

enum { SLOWEST_TO_SILENCE = 10 };

machine_link *machine_link_new(test_run *r, const transition_system *sys)
{
    pool *p = r->session->pool;
    machine_link *link = pool_make(p, machine_link);
    *link =
        (machine_link){r,           sys,        test_run_line_style(r), decoder_in(p, &sys->state),
                       arena_in(p), text_in(p), .trouble = text_in(p)};
    link->decoder.needs_bare_numbers = !link->style.quote_numbers;
    return link;
}

static heard explain_event(machine_link *link)
{
    link->trouble.length = 0;
    sut_explain(link->run->system, &link->trouble);
    return HEARD_TROUBLE;
}

static heard explain_line(machine_link *link, const char *fault)
{
    sut *system = link->run->system;
    link->trouble.length = 0;
    text_format(&link->trouble, "%s: ", fault);
    sut_quote(&link->trouble, system->line.bytes, system->line.length);
    sut_write_error_tail(system, &link->trouble);
    return HEARD_TROUBLE;
}

static bool send_step(void *context, const step *input)
{
    machine_link *link = context;
    sut *system = link->run->system;
    arena_clear(&link->scratch);
    link->line.length = 0;
    link->reset_deadline = 0;
    link->owes_reset = !input;
    if (input) {
        cell members[] = {
            cell_named("gate", cell_text(link->sys->gates.items[input->gate].name)),
            cell_named("values", step_values_cell(&link->scratch, link->sys, input)),
        };
        cell message = cell_object(members, 2);
        cell_write_styled_json(&link->line, &message, link->style);
    } else {
        text_add(&link->line, "{\"reset\":true}");
    }
    if (sut_send(system, text_string(&link->line)) == SUT_OK)
        return true;
    explain_event(link);
    return false;
}

/* ---- Outputs ---- */

static uint32_t output_named(const transition_system *sys, const datum *name)
{
    for (uint32_t i = 0; i < sys->gates.count; i++)
        if (sys->gates.items[i].direction == GATE_OUTPUT &&
            strcmp(sys->gates.items[i].name, name->text) == 0)
            return i;
    return NO_INDEX;
}

static heard explain_parameter(machine_link *link, const field *f)
{
    text fault = text_in(link->decoder.pool);
    text_format(&fault, "parameter '%s': %s", f->name, text_string(&link->decoder.message));
    explain_line(link, text_string(&fault));
    text_free(&fault);
    return HEARD_TROUBLE;
}

/* As in a log, the values are in `values`, by name or in order, or else in the record itself. */
static heard decode_values(machine_link *link, const datum *record, arena *a, step *output)
{
    const problem *p = &link->sys->gates.items[output->gate].parameters;
    const datum *given = datum_exact_member(record, "values");
    bool in_order = given && given->kind == DATUM_LIST;
    bool by_name = given && given->kind == DATUM_OBJECT;
    if ((in_order && given->count != p->fields.count) ||
        (by_name && given->count > p->fields.count))
        return explain_line(link, "the number of values is not that of the gate");
    decoder *d = &link->decoder;
    d->problem = p;
    arena_clear(&d->values);
    value *row = arena_array(&link->scratch, value, p->slots.count + 1);
    const datum *holder = by_name ? decode_keys(d, given) : record;
    for (uint32_t i = 0; i < p->fields.count; i++) {
        const field *f = &p->fields.items[i];
        decode_status status =
            in_order ? decode_field(d, f, &given->items[i], row) : decode_member(d, f, holder, row);
        if (status == DECODE_TOO_LONG)
            output->oversized = f;
        else if (status != DECODE_OK)
            return explain_parameter(link, f);
    }
    output->row = output->oversized ? NULL : row;
    *output = step_copy(a, link->sys, *output);
    return HEARD_OUTPUT;
}

static heard read_output(machine_link *link, awaited what, arena *a, step *output)
{
    arena_clear(&link->scratch);
    const datum *record = sut_line_as_json(link->run->system, &link->scratch);
    if (!record || record->kind != DATUM_OBJECT)
        return explain_line(link, "this is no JSON object (other text belongs on standard error)");
    const datum *name = datum_exact_member(record, "gate");
    if (is_reset_record(record))
        return what == AWAIT_RESET ? HEARD_RESET : explain_line(link, "no reset was asked for");
    if (!name && datum_exact_member(record, "error"))
        return explain_line(link, "the program reports an error");
    if (!name || name->kind != DATUM_STRING)
        return explain_line(link, "expected an output with a \"gate\"");
    output->gate = output_named(link->sys, name);
    if (output->gate == NO_INDEX)
        return explain_line(link, "the model has no such output");
    return decode_values(link, record, a, output);
}

static double seconds_for(const machine_link *link, awaited what)
{
    double patience = link->run->system->patience;
    double brief = usual_optional_wait + SLOWEST_TO_SILENCE * link->slowest_output;
    if (what == AWAIT_NOTHING)
        return 0;
    if (what == AWAIT_OPTIONAL && link->run->wait == 0)
        return usual_optional_wait;
    bool hurries = what == AWAIT_OUTPUT && link->is_hasty && link->has_kept_silent;
    return hurries && brief < patience ? brief : patience;
}

static heard receive_step(void *context, awaited what, arena *a, step *output)
{
    machine_link *link = context;
    sut *system = link->run->system;
    double began = budget_clock();
    bool is_overdue = link->owes_reset && link->reset_deadline > 0 && began > link->reset_deadline;
    sut_event event = is_overdue ? SUT_SILENT : sut_receive(system, seconds_for(link, what));
    link->has_kept_silent |= event == SUT_SILENT && what == AWAIT_OUTPUT;
    if (event == SUT_SILENT && what != AWAIT_RESET)
        return HEARD_NOTHING;
    if (event == SUT_SILENT) {
        system->trouble.length = 0;
        text_format(&system->trouble, "no {\"reset\":true} came within %g s of the reset%s",
                    system->patience,
                    system->has_ever_answered
                        ? ""
                        : " (does the program flush its output after each line?)");
    }
    if (event != SUT_OK)
        return explain_event(link);
    double now = budget_clock();
    if (system->lines_received > 1 && now - began > link->slowest_output)
        link->slowest_output = now - began;
    if (what == AWAIT_RESET && link->reset_deadline == 0)
        link->reset_deadline = now + system->patience;
    heard result = read_output(link, what, a, output);
    if (result == HEARD_RESET)
        link->owes_reset = false;
    return result;
}

/* Passes over the lines before the answer, so that this is not taken for that to a later reset. */
static bool finish_reset(machine_link *link)
{
    sut *system = link->run->system;
    double end = budget_clock() + system->patience;
    while (budget_clock() < end && sut_receive(system, system->patience) == SUT_OK) {
        arena_clear(&link->scratch);
        if (is_reset_record(sut_line_as_json(system, &link->scratch)))
            return true;
    }
    return false;
}

/* A fresh process is reset too, since it may stand before a server that has kept its state. */
static bool recover_system(void *context)
{
    machine_link *link = context;
    sut *system = link->run->system;
    bool was_owed = link->owes_reset;
    link->owes_reset = false;
    if (system->is_running && (was_owed ? finish_reset(link) : sut_reset(system) == SUT_OK))
        return true;
    if (link->most_starts > 0 && system->starts >= link->most_starts)
        return false;
    sut_start(system);
    if (sut_reset(system) == SUT_OK)
        return true;
    explain_event(link);
    return false;
}

system_link machine_link_methods(machine_link *link)
{
    return (system_link){link, send_step, receive_step, recover_system};
}
