#include "tests/dataflow/toy.h"

static bool is_truth(uint32_t variable)
{
    return variable != 2 && variable < 5;
}

static uint32_t start_line(toy *m, uint32_t *line, const char *with)
{
    text_format(&m->source, "\n%s ", with);
    return *line = ++m->last_line;
}

static toy_expression write_leaf(toy *m, rng *r, bool truth_wanted, uint32_t defined,
                                 uint32_t *line)
{
    uint64_t way = rng_below(r, 8);
    if (way == 0 && !truth_wanted) {
        int value = (int)rng_below(r, 4);
        start_line(m, line, "");
        text_add_int(&m->source, value);
        return (toy_expression){.op = WIRE_CONSTANT, .value = value};
    }
    bool is_late = way > 3;
    uint32_t variable;
    do
        variable = m->order[is_late ? TOY_INPUTS + rng_below(r, TOY_VARIABLES - TOY_INPUTS)
                                    : rng_below(r, defined)];
    while (is_truth(variable) != truth_wanted);
    bool is_guarded = is_late && !truth_wanted && rng_below(r, 8);
    start_line(m, line, is_guarded ? "(0 -> pre" : is_late ? "pre" : "");
    text_format(&m->source, "v%u%s", variable, is_guarded ? ")" : "");
    return (toy_expression){.op = is_late ? WIRE_PRE : WIRE_COPY,
                            .is_truth = truth_wanted,
                            .is_guarded = is_guarded,
                            .value = (int)variable};
}

static uint32_t write_expression(toy *m, rng *r, bool truth_wanted, uint32_t defined,
                                 uint32_t depth)
{
    static const wire_op truths[] = {WIRE_NOT, WIRE_AND, WIRE_AND, WIRE_OR, WIRE_XOR,  WIRE_IMPLIES,
                                     WIRE_EQ,  WIRE_LT,  WIRE_GE,  WIRE_IF, WIRE_ARROW};
    static const wire_op numbers[] = {WIRE_ADD, WIRE_SUB, WIRE_IF, WIRE_IF, WIRE_ARROW};
    uint32_t line;
    if (!depth || !rng_below(r, 6)) {
        toy_expression leaf = write_leaf(m, r, truth_wanted, defined, &line);
        m->lines[line] = leaf;
        return line;
    }
    toy_expression e = {.is_truth = truth_wanted};
    e.op = truth_wanted ? truths[rng_below(r, sizeof truths / sizeof *truths)]
                        : numbers[rng_below(r, sizeof numbers / sizeof *numbers)];
    bool of_truths = truth_wanted && !op_is_comparison(e.op);
    text_add(&m->source, " (");
    if (e.op == WIRE_NOT || e.op == WIRE_IF)
        start_line(m, &line, wire_op_name(e.op));
    e.in[0] = write_expression(m, r, of_truths || e.op == WIRE_IF, defined, depth - 1);
    if (e.op == WIRE_IF)
        text_add(&m->source, " then");
    else if (e.op != WIRE_NOT)
        start_line(m, &line, wire_op_name(e.op));
    if (e.op != WIRE_NOT)
        e.in[1] = write_expression(m, r, of_truths, defined, depth - 1);
    if (e.op == WIRE_IF) {
        text_add(&m->source, " else");
        e.in[2] = write_expression(m, r, of_truths, defined, depth - 1);
    }
    text_add(&m->source, ")");
    m->lines[line] = e;
    return line;
}

toy *toy_new(pool *p, rng *r)
{
    toy *m = pool_make(p, toy);
    *m = (toy){.last_line = 1, .order = {0, 1, 2, 5, 3, 6, 4}, .source = text_in(p)};
    text_add(&m->source,
             "node toy(v0, v1 : bool; v2 : subrange [0, 2] of int) returns (v4 : bool; "
             "v6 : subrange [0, 3] of int); var v3 : bool; v5 : subrange [0, 3] of int; let");
    for (uint32_t i = TOY_INPUTS; i < TOY_VARIABLES; i++) {
        uint32_t variable = m->order[i];
        text_format(&m->source, " v%u =", variable);
        m->equations[variable] = write_expression(m, r, is_truth(variable), i, 3);
        text_add(&m->source, is_truth(variable) ? ";" : " mod 4;");
    }
    if (!rng_below(r, 3)) {
        text_add(&m->source, " assert");
        m->assertion = write_expression(m, r, true, TOY_VARIABLES, 2);
        text_add(&m->source, ";");
    }
    text_add(&m->source, " tel");
    return m;
}

static bool is_connective(const toy_expression *e)
{
    return e->is_truth && e->in[0] && !op_is_comparison(e->op);
}

/* How the expression around an expression uses it. */
typedef enum { USE_VALUE, USE_TEST, USE_OPERAND } use;

static use use_of(const toy_expression *e, uint32_t operand)
{
    return e->op == WIRE_IF && operand == 0 ? USE_TEST : is_connective(e) ? USE_OPERAND : USE_VALUE;
}

/* A variable whose equation is constant is constant too. */
static bool is_fixed(const toy *m, uint32_t line)
{
    const toy_expression *e = &m->lines[line];
    if (e->op == WIRE_COPY)
        return e->value >= TOY_INPUTS && is_fixed(m, m->equations[e->value]);
    bool fixed = e->op != WIRE_PRE && e->op != WIRE_ARROW;
    for (uint32_t i = 0; i < 3 && e->in[i]; i++)
        fixed &= is_fixed(m, e->in[i]);
    return fixed;
}

static uint32_t count_sites(const toy *m, uint32_t line, use how, flow_criterion criterion)
{
    const toy_expression *e = &m->lines[line];
    bool is_decision =
        how == USE_TEST || (how == USE_VALUE && e->is_truth && e->in[0] && !is_fixed(m, line));
    bool is_condition =
        (is_decision || how == USE_OPERAND) && !is_connective(e) && !is_fixed(m, line);
    uint32_t count = criterion == CRITERION_BRANCH     ? how == USE_TEST
                     : criterion == CRITERION_DECISION ? is_decision
                                                       : is_condition;
    for (uint32_t i = 0; i < 3 && e->in[i]; i++)
        count += count_sites(m, e->in[i], use_of(e, i), criterion);
    return count;
}

uint32_t toy_goal_count(const toy *m, flow_criterion criterion)
{
    uint32_t count = 0;
    for (uint32_t variable = TOY_INPUTS; variable < TOY_VARIABLES; variable++)
        count += 2 * count_sites(m, m->equations[variable], USE_VALUE, criterion);
    return count;
}

/* A value is tagged if the goal was met on an unmasked way to it. */
typedef struct {
    int value;
    bool tagged;
    bool unknown; /* it may depend on how a `pre` started */
} tagged_value;

typedef struct {
    bool started;
    tagged_value variables[TOY_VARIABLES];
} toy_state;

typedef struct {
    const toy *model;
    toy_goal goal;
    toy_state before, now;
    bool met;
} toy_step;

static int calculate(wire_op op, int a, int b)
{
    switch (op) {
    case WIRE_NOT:
        return !a;
    case WIRE_AND:
        return a && b;
    case WIRE_OR:
        return a || b;
    case WIRE_XOR:
        return a != b;
    case WIRE_IMPLIES:
        return !a || b;
    case WIRE_EQ:
        return a == b;
    case WIRE_LT:
        return a < b;
    case WIRE_GE:
        return a >= b;
    case WIRE_ADD:
        return a + b;
    default:
        return a - b;
    }
}

typedef struct {
    tagged_value result;
    bool decides; /* the goal's expression has its outcome, unmasked up to here */
    bool counts;  /* the goal is met, if this expression is active */
} outcome;

static outcome evaluate(toy_step *s, uint32_t line, use how);

static void absorb(outcome *whole, outcome part, bool is_active, bool is_unmasked)
{
    whole->counts |= is_active && part.counts;
    whole->decides |= is_unmasked && part.decides;
    whole->result.tagged |= is_unmasked && part.result.tagged;
}

static outcome evaluate_operator(toy_step *s, const toy_expression *e)
{
    outcome parts[3] = {0};
    outcome whole = {0};
    for (uint32_t i = 0; i < 3 && e->in[i]; i++)
        parts[i] = evaluate(s, e->in[i], use_of(e, i));
    int a = parts[0].result.value;
    int b = parts[1].result.value;
    if (e->op == WIRE_IF || e->op == WIRE_ARROW) {
        outcome chosen = e->op == WIRE_IF ? parts[a ? 1 : 2] : parts[s->before.started];
        absorb(&whole, parts[0], e->op == WIRE_IF, e->op == WIRE_IF);
        bool is_sure = e->op == WIRE_ARROW || !parts[0].result.unknown;
        absorb(&whole, chosen, is_sure, is_sure);
        whole.result.value = chosen.result.value;
        whole.result.unknown = !is_sure || chosen.result.unknown;
        return whole;
    }
    bool can_mask = e->op == WIRE_AND || e->op == WIRE_OR || e->op == WIRE_IMPLIES;
    whole.result.value = calculate(e->op, a, b);
    bool counts[] = {calculate(e->op, !a, b) != whole.result.value,
                     calculate(e->op, a, !b) != whole.result.value};
    for (uint32_t i = 0; i < 2; i++) {
        bool other_unknown = parts[1 - i].result.unknown;
        absorb(&whole, parts[i], true, !can_mask || (counts[i] && !other_unknown));
        whole.result.unknown |=
            parts[i].result.unknown && (!can_mask || counts[i] || other_unknown);
    }
    return whole;
}

static outcome evaluate(toy_step *s, uint32_t line, use how)
{
    const toy_expression *e = &s->model->lines[line];
    outcome whole = {.result.value = e->value};
    if (e->is_guarded && !s->before.started)
        whole.result.value = 0;
    else if (e->op == WIRE_COPY || e->op == WIRE_PRE)
        whole.result = (e->op == WIRE_PRE ? &s->before : &s->now)->variables[e->value];
    else if (e->op != WIRE_CONSTANT)
        whole = evaluate_operator(s, e);
    if (line == s->goal.line && whole.result.value == s->goal.outcome && !whole.result.unknown) {
        whole.decides = whole.result.tagged = true;
        whole.counts = s->goal.criterion < CRITERION_MCDC;
    }
    if (how != USE_OPERAND) {
        whole.counts |= whole.decides;
        whole.decides = false;
    }
    return whole;
}

/* Returns whether the assertion holds. */
static bool take_step(toy_step *s, int v0, int v1, int v2)
{
    const toy *m = s->model;
    bool observes = s->goal.criterion == CRITERION_OBSERVABLE;
    s->now = (toy_state){true, {{.value = v0}, {.value = v1}, {.value = v2}}};
    s->met = false;
    for (uint32_t i = TOY_INPUTS; i < TOY_VARIABLES; i++) {
        uint32_t variable = m->order[i];
        outcome found = evaluate(s, m->equations[variable], USE_VALUE);
        s->now.variables[variable] = (tagged_value){
            found.result.value & 3, observes && found.result.tagged, found.result.unknown};
        bool is_seen = (variable == 4 || variable == 6) && !found.result.unknown;
        s->met |= observes ? found.result.tagged && is_seen : found.counts;
    }
    return !m->assertion || evaluate(s, m->assertion, USE_VALUE).result.value;
}

enum { STATE_COUNT = 1 << 4 * (TOY_VARIABLES - TOY_INPUTS), START_COUNT = 64 };

static uint32_t state_number(const toy_state *state)
{
    uint32_t number = 0;
    for (uint32_t i = TOY_INPUTS; i < TOY_VARIABLES; i++) {
        tagged_value v = state->variables[i];
        number = number * 16 + (uint32_t)v.value * 4 + v.tagged * 2U + v.unknown;
    }
    return number;
}

static toy_state start_state(int number, toy_goal goal)
{
    int values[] = {number & 1, number >> 1 & 1, number >> 2 & 3, number >> 4};
    toy_state start = {0};
    for (uint32_t i = TOY_INPUTS; i < TOY_VARIABLES; i++)
        start.variables[i] = (tagged_value){values[i - TOY_INPUTS], false, !goal.by_chance};
    return start;
}

uint32_t toy_shortest(const toy *m, toy_goal goal)
{
    static toy_state queue[STATE_COUNT + START_COUNT];
    static uint32_t depths[STATE_COUNT + START_COUNT];
    bool seen[STATE_COUNT] = {false};
    uint32_t tail = goal.by_chance || m->assertion ? START_COUNT : 1;
    for (uint32_t start = 0; start < tail; start++) {
        queue[start] = start_state((int)start, goal);
        depths[start] = 0;
    }
    for (uint32_t head = 0; head < tail; head++) {
        for (int row = 0; row < TOY_INPUT_ROWS; row++) {
            toy_step s = {.model = m, .goal = goal, .before = queue[head]};
            if (!take_step(&s, row & 1, row >> 1 & 1, row >> 2))
                continue;
            if (s.met)
                return depths[head] + 1;
            if (!seen[state_number(&s.now)]) {
                seen[state_number(&s.now)] = true;
                depths[tail] = depths[head] + 1;
                queue[tail++] = s.now;
            }
        }
    }
    return 0;
}

static int covers_from(toy_step s, const netlist *c, sequence test)
{
    bool met = false;
    for (uint32_t step = 0; step < test.length; step++) {
        const num *row = sequence_row(c, test, step);
        if (row[2].top < 0 || row[2].top > 2 ||
            !take_step(&s, (int)row[0].top, (int)row[1].top, (int)row[2].top))
            return -1;
        met |= s.met;
        s.before = s.now;
    }
    return met;
}

int toy_covers(const toy *m, toy_goal goal, const netlist *c, sequence test)
{
    int result = -1;
    for (int start = 0; result == -1 && start < START_COUNT; start++)
        result = covers_from(
            (toy_step){.model = m, .goal = goal, .before = start_state(start, goal)}, c, test);
    return result;
}
