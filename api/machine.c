/* Stepping a machine. It has a pool and terms of its own, apart from the context's scopes. */
#include "api/context.h"

#include "base/files.h"
#include "commands/models/models.h"
#include "formats/machines/reader.h"
#include "formats/rows/cell.h"
#include "formats/rows/decode.h"
#include "formats/rows/records.h"
#include "mbt/machines/stepper.h"

typedef struct api_machine {
    const machine_file *file;
    const transition_system *system;
    stepper *stepper;
} api_machine;

sonde_status sonde_machine_load(sonde *s, const char *source, const char *name)
{
    RETURN_STATUS_ON_FAILURE(s);
    size_t length = api_require_text(s, source, "a text");
    if (name)
        api_require_text(s, name, "the name of a machine");
    api_start_limits(s);
    pool *p = s->call_pool = pool_new(s->pool);
    api_machine *m = pool_make(p, api_machine);
    s->env.files = api_new_files(s, p);
    m->file = machine_file_read(p, terms_new(p), source, length, name);
    m->system = &m->file->system;
    if (!system_has_run(p, m->system))
        api_fail(s, "%s has no run: no transition can fire in its initial state", m->system->name);
    m->stepper = stepper_new(p, m->system, s->settings.defaults.seed);
    api_end_limits(s);
    s->call_pool = NULL;
    if (s->machine_pool)
        pool_free(s->machine_pool);
    s->machine_pool = p;
    s->machine_needs_seed = false;
    s->machine = m;
    return SONDE_OK;
}

void api_write_machine_warnings(const sonde *s, text *lines)
{
    if (!s->machine_pool)
        return;
    vec_each (w, &s->machine->file->warnings) {
        const loaded_file *file = w->where.file;
        text_format(lines, "line %u%s%s: %s\n", w->where.line, file ? " of " : "",
                    file ? file->name : "", w->message);
    }
}

static const api_machine *loaded(sonde *s)
{
    if (!s->machine_pool)
        api_fail(s, "no machine is loaded");
    if (s->machine_needs_seed)
        stepper_reseed(s->machine->stepper, s->settings.defaults.seed);
    s->machine_needs_seed = false;
    return s->machine;
}

static const api_machine *begin(sonde *s)
{
    api_start_limits(s);
    return loaded(s);
}

/* ---- Names ---- */

/* `Till.pay`, or just `pay` if only one machine has it. */
static uint32_t transition_named(sonde *s, const transition_system *sys, const char *name)
{
    api_require_text(s, name, "the name of a transition");
    uint32_t found = NO_INDEX;
    for (uint32_t i = 0; i < sys->transitions.count; i++) {
        const char *whole = sys->transitions.items[i].name;
        const char *dot = strchr(whole, '.');
        if (strcmp(whole, name) == 0)
            return i;
        if (!dot || strcmp(dot + 1, name) != 0)
            continue;
        if (found != NO_INDEX)
            api_fail(s, "several machines have a transition '%s'; write '%s'", name, whole);
        found = i;
    }
    if (found == NO_INDEX)
        api_fail(s, "there is no transition '%s'", name);
    return found;
}

static uint32_t gate_named(sonde *s, const transition_system *sys, const char *name)
{
    api_require_text(s, name, "the name of a gate");
    for (uint32_t i = 0; i < sys->gates.count; i++)
        if (sys->gates.items[i].direction != GATE_HIDDEN &&
            strcmp(sys->gates.items[i].name, name) == 0)
            return i;
    api_fail(s, "there is no input or output '%s'", name);
}

/* ---- Questions ---- */

static cell direction_of(const gate *g)
{
    return cell_text(g->direction == GATE_INPUT ? "input" : "output");
}

static bool is_visible(const transition_system *sys, uint32_t gate_index)
{
    return gate_index != NO_INDEX && sys->gates.items[gate_index].direction != GATE_HIDDEN;
}

static void write_member(text *out, const char *name, cell content)
{
    api_write_key(out, name);
    cell_write_json(out, &content, false);
}

const char *sonde_machine_describe(sonde *s)
{
    RETURN_ON_FAILURE(s, NULL);
    const transition_system *sys = loaded(s)->system;
    text *out = api_start_text(s);
    text_add(out, "{\"state\":");
    api_write_types(out, &sys->state);
    text_add(out, ",\"gates\":{");
    vec_each (g, &sys->gates) {
        if (g->direction == GATE_HIDDEN)
            continue;
        api_write_key(out, g->name);
        text_add_char(out, '{');
        write_member(out, "direction", direction_of(g));
        api_write_key(out, "parameters");
        api_write_types(out, &g->parameters);
        text_add_char(out, '}');
    }
    text_add(out, "},\"transitions\":{");
    vec_each (t, &sys->transitions)
        if (is_visible(sys, t->gate))
            write_member(out, t->name, cell_text(sys->gates.items[t->gate].name));
    text_add(out, "}}");
    return text_string(out);
}

const char *sonde_machine_fireable(sonde *s)
{
    RETURN_ON_FAILURE(s, NULL);
    const api_machine *m = begin(s);
    const index_vec *fireable = stepper_fireable(m->stepper);
    api_end_limits(s);
    text *out = api_start_text(s);
    text_add_char(out, '[');
    vec_each (index, fireable) {
        const transition *t = &m->system->transitions.items[*index];
        const gate *g = &m->system->gates.items[t->gate];
        cell members[] = {
            cell_named("transition", cell_text(t->name)),
            cell_named("gate", cell_text(g->name)),
            cell_named("direction", direction_of(g)),
        };
        cell object = cell_object(members, 3);
        text_add(out, index == fireable->items ? "" : ",");
        cell_write_json(out, &object, false);
    }
    text_add_char(out, ']');
    return text_string(out);
}

sonde_status sonde_machine_choose(sonde *s, const char *transition_name, sonde_choice choice,
                                  const char **parameters)
{
    static const value_choice choices[] = {[SONDE_ANY] = VALUES_ANY,
                                           [SONDE_MIN] = VALUES_MIN,
                                           [SONDE_MAX] = VALUES_MAX,
                                           [SONDE_RANDOM] = VALUES_RANDOM,
                                           [SONDE_BOUNDARY] = VALUES_BOUNDARY};
    RETURN_STATUS_ON_FAILURE(s);
    api_require(s, parameters, "a place for the parameters");
    if ((unsigned)choice > SONDE_BOUNDARY || choice == SONDE_SPREAD)
        api_fail(s, "expected SONDE_ANY, SONDE_MIN, SONDE_MAX, SONDE_RANDOM or SONDE_BOUNDARY");
    const api_machine *m = begin(s);
    uint32_t index = transition_named(s, m->system, transition_name);
    uint32_t gate_index = m->system->transitions.items[index].gate;
    if (!is_visible(m->system, gate_index))
        api_fail(s, "the transition '%s' is hidden from the tester", transition_name);
    const value *row = NULL;
    stepper_set_order(m->stepper, s->settings.defaults.order);
    bool can_fire = stepper_choose(m->stepper, index, choices[choice], &row);
    api_end_limits(s);
    if (!can_fire)
        return SONDE_UNSAT;
    api_write_row(s, api_start_text(s), &m->system->gates.items[gate_index].parameters, row);
    *parameters = text_string(&s->returned);
    return SONDE_SAT;
}

const char *sonde_machine_states(sonde *s)
{
    RETURN_ON_FAILURE(s, NULL);
    const api_machine *m = begin(s);
    text *out = api_start_text(s);
    text_add_char(out, '[');
    for (uint32_t i = 0; i < stepper_state_count(m->stepper); i++) {
        text_add(out, i > 0 ? "," : "");
        api_write_row(s, out, &m->system->state, stepper_state(m->stepper, i));
    }
    text_add_char(out, ']');
    api_end_limits(s);
    return text_string(out);
}

const char *sonde_machine_expected(sonde *s)
{
    RETURN_ON_FAILURE(s, NULL);
    const api_machine *m = begin(s);
    s->call_pool = pool_new(s->pool);
    describer words = describer_in(s->call_pool, m->system, NULL);
    const char *outputs =
        describe_outputs(&words, stepper_tracker(m->stepper), stepper_layer(m->stepper));
    text *out = api_start_text(s);
    text_add(out, outputs ? outputs : "no output");
    api_free_call_pool(s);
    api_end_limits(s);
    return text_string(out);
}

/* ---- Steps ---- */

/* Null if a list or map is too long for its type; `oversized` is then the parameter. */
static const value *decode_row(sonde *s, pool *p, const problem *parameters, const char *json,
                               const field **oversized)
{
    value *row = pool_array(p, value, parameters->slots.count + 1);
    if (!json && parameters->fields.count == 0)
        return row;
    size_t length = api_require_text(s, json, "the parameters");
    if (json[strspn(json, " \t\r\n")] != '{')
        api_fail(s, "expected the parameters as a JSON object");
    const datum *record = record_reader_next(record_reader_new(p, json, length, NULL, 0));
    decoder d = decoder_in(p, parameters);
    record = decode_keys(&d, record);
    vec_each (f, &parameters->fields) {
        decode_status status = decode_member(&d, f, record, row);
        if (status == DECODE_TOO_LONG)
            *oversized = f;
        else if (status != DECODE_OK)
            env_fail_at(&s->env, FAILURE_INPUT, d.where, "%s", text_string(&d.message));
    }
    return *oversized ? NULL : row;
}

sonde_status sonde_machine_step(sonde *s, const char *gate_name, const char *parameters)
{
    RETURN_STATUS_ON_FAILURE(s);
    const api_machine *m = begin(s);
    uint32_t index = gate_named(s, m->system, gate_name);
    s->call_pool = pool_new(s->pool);
    const field *oversized = NULL;
    const value *row = decode_row(s, s->call_pool, &m->system->gates.items[index].parameters,
                                  parameters, &oversized);
    if (oversized)
        stepper_doubt_oversized(m->stepper, index, oversized);
    bool is_allowed = row && stepper_step(m->stepper, index, row);
    api_free_call_pool(s);
    api_end_limits(s);
    return is_allowed ? SONDE_OK : SONDE_REJECTED;
}

sonde_status sonde_machine_silence(sonde *s)
{
    RETURN_STATUS_ON_FAILURE(s);
    bool is_allowed = stepper_silence(begin(s)->stepper);
    api_end_limits(s);
    return is_allowed ? SONDE_OK : SONDE_REJECTED;
}

sonde_status sonde_machine_back(sonde *s)
{
    RETURN_STATUS_ON_FAILURE(s);
    bool went_back = stepper_back(begin(s)->stepper);
    api_end_limits(s);
    return went_back ? SONDE_OK : SONDE_END;
}
