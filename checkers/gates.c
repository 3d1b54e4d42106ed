#include "checkers/gates.h"

#include "base/vec.h"

#ifndef NDEBUG

enum {
    MOST_TABULATED = 6, /* open variables, whose 64 settings fill a word */
    BLOCK = 63,         /* open variables of a wide conjunction that one word tests */
    MOST_BLOCKS = 16,
};

#define NO_COLUMN UINT32_MAX
#define END_OF_CLAUSE UINT32_MAX

/* Of the truth table. */
typedef struct {
    uint32_t variable; /* UINT32_MAX for an unread input */
    uint64_t values;   /* a bit for each setting */
} gate_column;

struct gate_checker {
    pool *pool;
    index_vec clauses; /* of all outputs by ascending variable, each with an END_OF_CLAUSE */
    index_vec ends;    /* by variable: where its clauses end, and those of the next begin */

    expected_gate kind;
    vec(gate_column) columns;
    index_vec column_of; /* by variable; stale unless that column names the variable */
    index_vec inputs;    /* twice the column, plus one if negated */
    index_vec open;      /* the first input of each column that is not fixed */
    index_vec added;     /* the gate's new clauses */
};

gate_checker *gate_checker_new(pool *p)
{
    gate_checker *ch = pool_make(p, gate_checker);
    ch->pool = p;
    return ch;
}

/* ---- The table ---- */

static uint32_t find_column(const gate_checker *ch, uint32_t variable)
{
    uint32_t at = variable < ch->column_of.count ? ch->column_of.items[variable] : NO_COLUMN;
    return at < ch->columns.count && ch->columns.items[at].variable == variable ? at : NO_COLUMN;
}

static uint32_t add_column(gate_checker *ch, uint32_t variable, uint64_t values)
{
    vec_extend(ch->pool, &ch->column_of, (size_t)variable + 1);
    ch->column_of.items[variable] = ch->columns.count;
    vec_push(ch->pool, &ch->columns, (gate_column){variable, values});
    return ch->columns.count - 1;
}

static uint64_t flipped_if(uint64_t values, bool is_negated)
{
    return is_negated ? ~values : values;
}

void gate_checker_expect(gate_checker *ch, expected_gate kind)
{
    ch->kind = kind;
    ch->columns.count = ch->open.count = ch->inputs.count = ch->added.count = 0;
    add_column(ch, 0, UINT64_MAX);
}

void gate_checker_add_input(gate_checker *ch, uint32_t literal, int fixed)
{
    uint32_t at = find_column(ch, literal / 2);
    if (at == NO_COLUMN) {
        at = add_column(ch, literal / 2, flipped_if(fixed > 0 ? UINT64_MAX : 0, literal % 2));
        if (fixed == 0)
            vec_push(ch->pool, &ch->open, 2 * at + literal % 2);
    }
    vec_push(ch->pool, &ch->inputs, 2 * at + literal % 2);
}

void gate_checker_add_unread_input(gate_checker *ch)
{
    vec_push(ch->pool, &ch->open, 2 * ch->columns.count);
    vec_push(ch->pool, &ch->inputs, 2 * ch->columns.count);
    vec_push(ch->pool, &ch->columns, (gate_column){.variable = UINT32_MAX});
}

/* Every setting if they are few. Else each input of the block is false in one, and alone. */
static void fill_table(gate_checker *ch, uint32_t block)
{
    static const uint64_t digits[MOST_TABULATED] = {0xaaaaaaaaaaaaaaaa, 0xcccccccccccccccc,
                                                    0xf0f0f0f0f0f0f0f0, 0xff00ff00ff00ff00,
                                                    0xffff0000ffff0000, 0xffffffff00000000};
    for (uint32_t i = 0; i < ch->open.count; i++) {
        uint64_t values = UINT64_MAX;
        if (ch->open.count <= MOST_TABULATED)
            values = digits[i];
        else if (i / BLOCK == block)
            values = ~((uint64_t)1 << i % BLOCK);
        ch->columns.items[ch->open.items[i] / 2].values = flipped_if(values, ch->open.items[i] % 2);
    }
}

static uint64_t input_values(const gate_checker *ch, uint32_t i)
{
    uint32_t input = ch->inputs.items[i];
    return flipped_if(ch->columns.items[input / 2].values, input % 2);
}

static uint64_t right_output(const gate_checker *ch)
{
    uint64_t all = UINT64_MAX, odd = 0;
    for (uint32_t i = 0; i < ch->inputs.count; i++) {
        all &= input_values(ch, i);
        odd ^= input_values(ch, i);
    }
    if (ch->kind == EXPECT_AND || ch->kind == EXPECT_PARITY)
        return ch->kind == EXPECT_AND ? all : odd;
    uint64_t a = input_values(ch, 0), b = input_values(ch, 1), c = input_values(ch, 2);
    return ch->kind == EXPECT_ITE ? (a & b) | (~a & c) : (a & (b | c)) | (b & c);
}

/* ---- The clauses ---- */

void gate_checker_add_clause(gate_checker *ch, const uint32_t *literals, uint32_t count)
{
    vec_append(ch->pool, &ch->added, literals, count);
    vec_push(ch->pool, &ch->added, END_OF_CLAUSE);
}

static uint32_t clauses_before(const gate_checker *ch, uint32_t variable)
{
    return variable > 0 ? ch->ends.items[variable - 1] : 0;
}

/* The variable is new, so any that are known from it on have died. */
static void keep_added_clauses(gate_checker *ch, uint32_t variable)
{
    while (ch->ends.count < variable)
        vec_push(ch->pool, &ch->ends, ch->clauses.count);
    ch->ends.count = variable;
    ch->clauses.count = clauses_before(ch, variable);
    vec_append(ch->pool, &ch->clauses, ch->added.items, ch->added.count);
    vec_push(ch->pool, &ch->ends, ch->clauses.count);
}

/* Whether the clauses of the output hold where it has these values, and fail with the others. */
static bool clauses_force(const gate_checker *ch, uint32_t output, uint64_t right)
{
    uint32_t variable = output / 2;
    if (variable >= ch->ends.count)
        return false;
    uint64_t allowed = UINT64_MAX, wrongly_allowed = UINT64_MAX;
    uint64_t by_inputs = 0, by_right = 0, by_wrong = 0; /* where the clause in hand is true */
    for (uint32_t i = clauses_before(ch, variable); i < ch->ends.items[variable]; i++) {
        uint32_t l = ch->clauses.items[i];
        if (l == END_OF_CLAUSE) {
            allowed &= by_inputs | by_right;
            wrongly_allowed &= by_inputs | by_wrong;
            by_inputs = by_right = by_wrong = 0;
        } else if (l / 2 == variable) {
            by_right |= flipped_if(right, l != output);
            by_wrong |= flipped_if(right, l == output);
        } else if (find_column(ch, l / 2) != NO_COLUMN) {
            by_inputs |= flipped_if(ch->columns.items[find_column(ch, l / 2)].values, l % 2);
        } else {
            return false;
        }
    }
    return allowed == UINT64_MAX && wrongly_allowed == 0;
}

gate_ruling gate_checker_rule(gate_checker *ch, uint32_t output)
{
    uint32_t own = find_column(ch, output / 2);
    if (ch->added.count > 0 && own != NO_COLUMN)
        return GATE_IS_WRONG;
    if (ch->added.count > 0)
        keep_added_clauses(ch, output / 2);
    for (uint32_t block = 0; block <= ch->open.count / BLOCK && block < MOST_BLOCKS; block++) {
        fill_table(ch, block);
        uint64_t right = right_output(ch);
        bool is_copy =
            own != NO_COLUMN && flipped_if(ch->columns.items[own].values, output % 2) == right;
        if (!is_copy && !clauses_force(ch, output, right))
            return GATE_IS_WRONG;
    }
    return ch->open.count <= MOST_TABULATED ? GATE_IS_PROVED : GATE_IS_TESTED;
}

#endif
