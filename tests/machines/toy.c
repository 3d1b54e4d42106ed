#include "tests/machines/toy.h"

#include <stdlib.h>

static int below(rng *r, int bound)
{
    return (int)rng_below(r, (uint64_t)bound);
}

static toy_sum random_sum(rng *r, bool has_parameter)
{
    static const int factors[] = {0, 0, 0, 0, 1, 1, 1, -1, -1, 2, -2};
    toy_sum s = {.constant = below(r, 5) - 2, .modulus = below(r, 6) == 0 ? 2 + below(r, 4) : 0};
    for (int i = 0; i < 2 + has_parameter; i++)
        s.factors[i] = factors[below(r, sizeof factors / sizeof *factors)];
    return s;
}

toy toy_new(uint64_t seed)
{
    rng r = rng_seeded(seed, 0);
    toy t = {.machine_count = 1 + below(&r, TOY_MACHINES)};
    t.parameter_values =
        rng_flip(&r) ? (1U << TOY_VALUES) - 1 : 1 + (unsigned)below(&r, (1 << TOY_VALUES) - 1);
    for (int m = 0; m < t.machine_count; m++) {
        t.initial[m][0] = below(&r, 3);
        t.initial[m][1] = below(&r, 3);
        for (int i = 0; i < TOY_TRANSITIONS; i++) {
            toy_transition *made = &t.transitions[m][i];
            made->source = i < TOY_LOCATIONS ? i : below(&r, TOY_LOCATIONS);
            made->target = i == 0 ? 1 : below(&r, TOY_LOCATIONS);
            made->gate = rng_flip(&r) ? TOY_INPUT : (toy_gate)below(&r, TOY_INTERNAL + 1);
            made->shape = below(&r, 5);
            for (int j = 0; j < 3; j++) {
                made->atoms[j].sum = random_sum(&r, made->gate != TOY_INTERNAL);
                made->atoms[j].relation = below(&r, 6);
            }
            for (int j = 0; j < 2; j++) {
                made->assigns[j] = below(&r, 5) < 2;
                made->updates[j] = random_sum(&r, made->gate != TOY_INTERNAL);
            }
        }
    }
    t.wanted_x = below(&r, TOY_VALUES);
    t.wanted_transition = below(&r, TOY_TRANSITIONS);
    t.avoided_transition = below(&r, TOY_TRANSITIONS);
    t.avoided_y = below(&r, TOY_VALUES);
    return t;
}

/* ---- As text ---- */

static void write_sum(text *out, toy_sum s)
{
    text_format(out, "(%d", s.constant);
    for (int i = 0; i < 3; i++)
        if (s.factors[i] != 0)
            text_format(out, " + %d * %c", s.factors[i], "xyp"[i]);
    text_format(out, s.modulus ? ") mod %d" : ")", s.modulus);
}

static void write_transition(text *out, int m, int index, const toy_transition *t)
{
    static const char *const relations[] = {"<=", ">=", "<", ">", "==", "!="};
    static const char *const shapes[] = {"true", "0", "0 and 1", "0 or 1", "0 and (1 or 2)"};
    text_format(out, "  t%d: l%d -> l%d", index, t->source, t->target);
    if (t->gate == TOY_LINK)
        text_add(out, " on link(p)");
    else if (t->gate != TOY_INTERNAL)
        text_format(out, t->gate == TOY_INPUT ? " on put(p)" : " on get%d(p)", m);
    text_add(out, " when ");
    for (const char *c = shapes[t->shape]; *c; c++) {
        if (*c < '0' || *c > '2') {
            text_add_char(out, *c);
            continue;
        }
        write_sum(out, t->atoms[*c - '0'].sum);
        text_format(out, " %s 0", relations[t->atoms[*c - '0'].relation]);
    }
    for (int i = 0; i < 2; i++) {
        if (t->assigns[i]) {
            text_format(out, "%s %c = ", i == 1 && t->assigns[0] ? "," : " do", "xy"[i]);
            write_sum(out, t->updates[i]);
        }
    }
    text_add(out, "\n");
}

void toy_write(const toy *t, text *out)
{
    text_add(out, "type P = int in {");
    for (int v = 0; v < TOY_VALUES; v++)
        if (t->parameter_values >> v & 1)
            text_format(out, t->parameter_values >> v > 1 ? "%d, " : "%d}\n", v);
    for (int m = 0; m < t->machine_count; m++) {
        text_format(out, "machine M%d {\n", m);
        for (int i = 0; i < 2; i++)
            text_format(out, "  var %c: int in 0..%d = %d\n", "xy"[i], TOY_VALUES - 1,
                        t->initial[m][i]);
        text_format(out, "  input put(v: P)\n  output get%d(v: P)\n  %s link(v: P)\n  initial l0\n",
                    m, m == 0 ? "output" : "input");
        for (int i = 0; i < TOY_TRANSITIONS; i++)
            write_transition(out, m, i, &t->transitions[m][i]);
        text_add(out, "}\n");
    }
    text_add(out, t->machine_count > 1 ? "system S = M0 | M1\n" : "");
    text_format(out,
                "purpose aim {\n  reach M0.x == %d\n  reach M%d.t%d\n  avoid M0.t%d\n  avoid M0.y "
                "== %d\n}\n",
                t->wanted_x, t->machine_count - 1, t->wanted_transition, t->avoided_transition,
                t->avoided_y);
}

/* ---- Explicit states ---- */

static int sum_value(toy_sum s, const int values[3])
{
    int total = s.constant;
    for (int i = 0; i < 3; i++)
        total += s.factors[i] * values[i];
    return s.modulus ? (total % s.modulus + s.modulus) % s.modulus : total;
}

static int x_of(int local)
{
    return local % TOY_VALUES;
}

static int y_of(int local)
{
    return local / TOY_VALUES % TOY_VALUES;
}

static int local_state(int at, int x, int y)
{
    return (at * TOY_VALUES + y) * TOY_VALUES + x;
}

/* The machine's state after the transition, or -1. */
static int fire(const toy_transition *t, int local, int p)
{
    int values[] = {x_of(local), y_of(local), p};
    if (local / (TOY_VALUES * TOY_VALUES) != t->source)
        return -1;
    bool is[3];
    for (int i = 0; i < 3; i++) {
        int v = sum_value(t->atoms[i].sum, values);
        is[i] = (bool[]){v <= 0, v >= 0, v<0, v> 0, v == 0, v != 0}[t->atoms[i].relation];
    }
    if (!(bool[]){true, is[0], is[0] && is[1], is[0] || is[1], is[0] && (is[1] || is[2])}[t->shape])
        return -1;
    int after[2];
    for (int i = 0; i < 2; i++) {
        after[i] = t->assigns[i] ? sum_value(t->updates[i], values) : values[i];
        if (after[i] < 0 || after[i] >= TOY_VALUES)
            return -1;
    }
    return local_state(t->target, after[0], after[1]);
}

/* A step takes a transition of each machine, or -1. */
typedef struct {
    int taken[TOY_MACHINES], after[TOY_MACHINES];
} toy_step;

enum { MAX_STEPS = TOY_VALUES * TOY_TRANSITIONS * (TOY_TRANSITIONS + 2) };

static int list_steps(const toy *t, const int local[TOY_MACHINES], int p, toy_step *steps)
{
    int count = 0;
    for (int m = 0; m < t->machine_count; m++) {
        for (int i = 0; i < TOY_TRANSITIONS; i++) {
            toy_step s = {{-1, -1}, {local[0], local[1]}};
            s.taken[m] = i;
            s.after[m] = fire(&t->transitions[m][i], local[m], p);
            bool is_joint = t->transitions[m][i].gate == TOY_LINK && t->machine_count > 1;
            if (s.after[m] >= 0 && !is_joint)
                steps[count++] = s;
            for (int j = 0; s.after[m] >= 0 && is_joint && m == 0 && j < TOY_TRANSITIONS; j++) {
                s.taken[1] = j;
                s.after[1] = fire(&t->transitions[1][j], local[1], p);
                if (t->transitions[1][j].gate == TOY_LINK && s.after[1] >= 0)
                    steps[count++] = s;
            }
        }
    }
    return count;
}

typedef struct {
    int local[TOY_MACHINES], stage, depth;
} node;

typedef struct {
    const toy *toy;
    bool has_purpose;
    bool seen[2][TOY_LOCAL_STATES][TOY_LOCAL_STATES];
    node queue[2 * TOY_STATES];
    int count;
} explorer;

static void enter(explorer *e, node n)
{
    if (e->has_purpose && y_of(n.local[0]) == e->toy->avoided_y)
        return;
    n.stage |= e->has_purpose && x_of(n.local[0]) == e->toy->wanted_x;
    if (!e->seen[n.stage][n.local[0]][n.local[1]])
        e->queue[e->count++] = n;
    e->seen[n.stage][n.local[0]][n.local[1]] = true;
}

static void take_step(explorer *e, node from, toy_step s,
                      int distances[TOY_MACHINES][TOY_TRANSITIONS])
{
    if (e->has_purpose &&
        (s.taken[0] == e->toy->avoided_transition || y_of(s.after[0]) == e->toy->avoided_y))
        return;
    for (int m = 0; m < TOY_MACHINES; m++)
        if (s.taken[m] >= 0 && from.stage == e->has_purpose &&
            distances[m][s.taken[m]] == TOY_NEVER)
            distances[m][s.taken[m]] = from.depth + 1;
    enter(e, (node){{s.after[0], s.after[1]}, from.stage, from.depth + 1});
}

static void explore(const toy *t, bool has_purpose, int distances[TOY_MACHINES][TOY_TRANSITIONS])
{
    explorer *e = calloc(1, sizeof *e);
    if (!e)
        abort();
    e->toy = t;
    e->has_purpose = has_purpose;
    node start = {0};
    for (int m = 0; m < TOY_MACHINES; m++) {
        start.local[m] = local_state(0, t->initial[m][0], t->initial[m][1]);
        for (int i = 0; i < TOY_TRANSITIONS; i++)
            distances[m][i] = TOY_NEVER;
    }
    enter(e, start);
    for (int i = 0; i < e->count; i++) {
        for (int p = 0; p < TOY_VALUES; p++) {
            toy_step steps[MAX_STEPS];
            int count =
                t->parameter_values >> p & 1 ? list_steps(t, e->queue[i].local, p, steps) : 0;
            for (int j = 0; j < count; j++)
                take_step(e, e->queue[i], steps[j], distances);
        }
    }
    free(e);
}

void toy_distances(const toy *t, int distances[TOY_MACHINES][TOY_TRANSITIONS])
{
    explore(t, false, distances);
}

int toy_purpose_length(const toy *t)
{
    int distances[TOY_MACHINES][TOY_TRANSITIONS];
    explore(t, true, distances);
    return distances[t->machine_count - 1][t->wanted_transition];
}
