/* Derivatives: the moves of an expression, from those of the expressions that it depends on. */
#include "terms/strings/regex.h"

static void add_move(regexes *s, uint32_t last, regex target)
{
    if (s->moves.count > 0 && vec_last(&s->moves).target == target)
        vec_last(&s->moves).last = last;
    else
        vec_push(s->pool, &s->moves, (regex_move){last, target});
}

static void add_set_moves(regexes *s, const regex_node *n)
{
    for (uint32_t i = 0; i < n->part_count; i++) {
        if (n->parts[i] > 0)
            add_move(s, n->parts[i] - 1, i & 1 ? EMPTY_STRING : NO_STRING);
    }
    if (n->part_count == 0 || n->parts[n->part_count - 1] <= MAX_CODE_POINT)
        add_move(s, MAX_CODE_POINT, NO_STRING);
}

/* Distributes over a union, so that `regex_split` finds the cases at the top. */
static regex follow_with(regexes *s, regex head, regex tail)
{
    regex_node n = *regex_at(s, head);
    if (n.shape != SHAPE_UNION)
        return regex_concat(s, head, tail);
    s->pieces.count = 0;
    for (uint32_t i = 0; i < n.part_count; i++) {
        regex member = regex_concat(s, n.parts[i], tail);
        vec_push(s->pool, &s->pieces, member);
    }
    return regex_union(s, s->pieces.items, s->pieces.count);
}

/* The derivative by one character, given those of the `count` sources. */
static regex derivative(regexes *s, const regex_node *n, const regex *of, uint32_t count)
{
    switch (n->shape) {
    case SHAPE_CONCAT:
        return regex_or(s, follow_with(s, of[0], n->parts[1]), count > 1 ? of[1] : NO_STRING);
    case SHAPE_UNION:
        return regex_union(s, of, count);
    case SHAPE_INTERSECTION:
        for (uint32_t i = 0; i < count; i++) {
            if (of[i] == NO_STRING)
                return NO_STRING;
        }
        return regex_intersection(s, of, count);
    case SHAPE_NOT:
        return regex_not(s, of[0]);
    default: {
        uint32_t least = n->parts[1] > 0 ? n->parts[1] - 1 : 0;
        uint32_t greatest = n->parts[2] == REGEX_UNBOUNDED ? REGEX_UNBOUNDED : n->parts[2] - 1;
        return follow_with(s, of[0], regex_loop(s, n->parts[0], least, greatest));
    }
    }
}

/* Sweeps the alphabet, stopping wherever the move of a source changes. */
static void add_combined_moves(regexes *s, const regex_node *n, uint32_t count)
{
    s->cursors.count = s->targets.count = 0;
    vec_extend(s->pool, &s->cursors, count);
    vec_extend(s->pool, &s->targets, count);
    for (uint32_t first = 0; first <= MAX_CODE_POINT;) {
        uint32_t last = MAX_CODE_POINT;
        for (uint32_t i = 0; i < count; i++) {
            const regex_move *moves = regex_at(s, n->parts[i])->moves;
            if (moves[s->cursors.items[i]].last < first)
                s->cursors.items[i]++;
            regex_move move = moves[s->cursors.items[i]];
            s->targets.items[i] = move.target;
            last = move.last < last ? move.last : last;
        }
        env_charge(s->pool->env, count);
        add_move(s, last, derivative(s, n, s->targets.items, count));
        first = last + 1;
    }
}

/* How many of its first parts the derivative depends on. */
static uint32_t source_count(const regexes *s, const regex_node *n)
{
    if (n->shape == SHAPE_CONCAT)
        return regex_at(s, n->parts[0])->nullable ? 2 : 1;
    if (n->shape == SHAPE_LOOP)
        return 1;
    return n->shape == SHAPE_SET ? 0 : n->part_count;
}

/* (ab)c has the moves of a(bc). Regrouping only as the search advances keeps a step cheap, however
 * a long concatenation was bracketed. */
static regex regrouped(regexes *s, regex r)
{
    regex_node n = *regex_at(s, r);
    if (n.shape != SHAPE_CONCAT || regex_at(s, n.parts[0])->shape != SHAPE_CONCAT)
        return r;
    const regex *head = regex_at(s, n.parts[0])->parts;
    return regex_concat(s, head[0], regex_concat(s, head[1], n.parts[1]));
}

/* Gives `r` its moves, or else puts what they depend on in `pending`. */
static void try_to_derive(regexes *s, regex r)
{
    regex same = regrouped(s, r);
    regex_node n = *regex_at(s, same);
    if (same != r) {
        s->nodes.items[r].moves = n.moves;
        s->nodes.items[r].move_count = n.move_count;
        if (!n.moves)
            vec_push(s->pool, &s->pending, same);
        return;
    }
    uint32_t count = source_count(s, &n);
    for (uint32_t i = 0; i < count; i++) {
        if (!regex_at(s, n.parts[i])->moves)
            vec_push(s->pool, &s->pending, n.parts[i]);
    }
    if (vec_last(&s->pending) != r)
        return;
    s->moves.count = 0;
    if (count == 0)
        add_set_moves(s, &n);
    else
        add_combined_moves(s, &n, count);
    regexes_grow(s, 2 * s->moves.count);
    s->nodes.items[r].moves =
        arena_copy(&s->data, s->moves.items, s->moves.count * sizeof(regex_move));
    s->nodes.items[r].move_count = s->moves.count;
}

const regex_move *regex_moves(regexes *s, regex r, uint32_t *count)
{
    s->pending.count = 0;
    vec_push(s->pool, &s->pending, r);
    while (s->pending.count > 0) {
        if (regex_at(s, vec_last(&s->pending))->moves)
            s->pending.count--;
        else
            try_to_derive(s, vec_last(&s->pending));
    }
    *count = regex_at(s, r)->move_count;
    return regex_at(s, r)->moves;
}

bool regex_accepts(regexes *s, regex r, value string)
{
    env_charge(s->pool->env, string.index);
    for (uint32_t i = 0; i < string.index && r != NO_STRING; i++) {
        uint32_t count;
        const regex_move *move = regex_moves(s, r, &count);
        while (move->last < string.chars[i])
            move++;
        r = move->target;
    }
    return regex_at(s, r)->nullable;
}

bool regex_split(regexes *s, regex r, regex_vec *cases)
{
    regex_node n = *regex_at(s, r);
    if (n.shape == SHAPE_UNION) {
        vec_append(s->pool, cases, n.parts, n.part_count);
        return true;
    }
    for (uint32_t i = 0; n.shape == SHAPE_INTERSECTION && i < n.part_count; i++) {
        regex_node choice = *regex_at(s, n.parts[i]);
        if (choice.shape != SHAPE_UNION)
            continue;
        s->targets.count = 0;
        vec_append(s->pool, &s->targets, n.parts, n.part_count);
        for (uint32_t k = 0; k < choice.part_count; k++) {
            s->targets.items[i] = choice.parts[k];
            regex one = regex_intersection(s, s->targets.items, n.part_count);
            vec_push(s->pool, cases, one);
        }
        return true;
    }
    return false;
}
