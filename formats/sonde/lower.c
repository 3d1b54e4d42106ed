/* From the syntax of an expression to its symbolic value. */
#include "formats/sonde/lower.h"

#include "terms/calendar.h"
#include "terms/strings.h"

static place place_of(const expression *e)
{
    return e->first->where;
}

static symbolic *new_values(spec *s, uint32_t count)
{
    return arena_array(&s->memory, symbolic, count + 1);
}

static symbolic empty_value(spec *s, type_kind kind, place where)
{
    const data_type *nothing = type_plain(TYPE_NOTHING);
    data_type draft = {.kind = kind, .key = kind == TYPE_MAP ? nothing : NULL, .element = nothing};
    return symbolic_default(s->builder, type_make(s->builder, draft, where));
}

static symbolic lower_literal(spec *s, const lexeme *t)
{
    term_store *ts = s->terms;
    const data_type *type;
    switch (t->kind) {
    case LEXEME_NUMBER:
        type = type_decimal(s->builder, t->places);
        break;
    case LEXEME_DATE:
    case LEXEME_TIME:
    case LEXEME_DATETIME:
        type = type_timed(s->builder, TYPE_DATE + (t->kind - LEXEME_DATE), t->places);
        break;
    case LEXEME_STRING:
        return symbolic_scalar(s->builder, type_plain(TYPE_STRING),
                               term_string(ts, t->chars, t->char_count));
    case LEXEME_RESERVED:
        if (lexeme_is(t, "none"))
            return empty_value(s, TYPE_OPTIONAL, t->where);
        return symbolic_truth(s->builder, term_bool(lexeme_is(t, "true")));
    default:
        spec_fail(s, t->where, "a pattern can only follow 'matches'");
    }
    num units = num_mul(&s->memory, t->number, power_of_ten(s->builder, type->places));
    return symbolic_scalar(s->builder, type, term_number(ts, type_sort(type), units));
}

symbolic spec_lower_name(spec *s, const char *name, place where)
{
    const meaning *found = spec_find(s, name);
    if (found && found->kind == MEANING_TYPE)
        spec_fail(s, where, "'%s' is a type, not a value", name);
    if (found) {
        s->used |= found->sources;
        return found->value;
    }
    spec_ask_supplier(s, NULL, name, where);
    if (spec_find_function(s, name))
        spec_fail(s, where, "'%s' is a function; call it, as in %s(...)", name, name);
    spec_refuse_start_of_name(s, name, where);
    spelling guess = {.word = name};
    spec_suggest_names(s, &guess, false);
    spelling_consider(&guess, "true");
    spelling_consider(&guess, "false");
    spelling_consider(&guess, "none");
    if (strcmp(name, "null") == 0 || strcmp(name, "nil") == 0)
        guess.best = "none";
    spec_fail(s, where, "unknown name '%s'%s", name, spelling_hint(&guess, &s->memory));
}

static uint32_t find_member(spec *s, const data_type *t, const lexeme *name)
{
    uint32_t index = type_find(t, name->text);
    if (index < t->count)
        return index;
    spec_ask_supplier(s, t, name->text, name->where);
    spelling guess = {.word = name->text};
    for (uint32_t i = 0; i < t->count; i++)
        spelling_consider(&guess, t->names[i]);
    spec_fail(s, name->where, "%s has no %s '%s'%s", t->name,
              t->kind == TYPE_ENUM ? "label" : "member", name->text,
              spelling_hint(&guess, &s->memory));
}

static uint32_t member_index(spec *s, symbolic record, const lexeme *name)
{
    if (record.type->kind == TYPE_RECORD)
        return find_member(s, record.type, name);
    bool means_length = lexeme_is(name, "length") || lexeme_is(name, "size");
    spec_fail(s, name->where, "%s has no members%s", symbolic_describe(s->builder, record),
              means_length                     ? "; write length(...)"
              : record.type->kind == TYPE_LIST ? "; use an index, or '... for x in ...'"
                                               : "");
}

static symbolic lower_member(spec *s, const expression *e)
{
    const expression *base = e->operands[0];
    const lexeme *name = e->token;
    const meaning *owner = base->kind == SYNTAX_NAME ? spec_find(s, base->token->text) : NULL;
    if (owner && owner->kind == MEANING_TYPE && owner->value.type->kind == TYPE_ENUM) {
        const data_type *type = owner->value.type;
        return symbolic_scalar(s->builder, type, term_int(s->terms, find_member(s, type, name)));
    }
    if (base->kind == SYNTAX_NAME && (!owner || owner->kind != MEANING_VALUE)) {
        spelling guess = {.word =
                              builder_format(s->builder, "%s.%s", base->token->text, name->text)};
        if (!spec_find(s, guess.word))
            spec_suggest_names(s, &guess, false);
        if (spec_find(s, guess.word) || (guess.best && strchr(guess.best, '.')))
            return spec_lower_name(s, guess.word, place_of(e));
    }
    spec_refuse_spelled_variable(s, base);
    symbolic holder = spec_lower(s, base);
    symbolic record = symbolic_contents(holder);
    symbolic member = record.type->kind == TYPE_UNION
                          ? spec_lower_union_member(s, record, name)
                          : symbolic_member(record, member_index(s, record, name));
    return symbolic_within(s->builder, holder, member, name->where);
}

symbolic spec_lower_kind(spec *s, const expression *e, type_kind kind)
{
    symbolic v = symbolic_narrow(s->builder, spec_lower(s, e), KIND(kind));
    if (kind < TYPE_NOTHING)
        return symbolic_convert(s->builder, v, type_plain(kind), place_of(e));
    if (v.type->kind != kind)
        spec_fail(s, place_of(e), "expected a %s, found %s", kind == TYPE_MAP ? "map" : "list",
                  symbolic_describe(s->builder, v));
    return v;
}

term spec_lower_condition(spec *s, const expression *e)
{
    spec_refuse_spelled_variable(s, e);
    symbolic v = symbolic_narrow(s->builder, spec_lower(s, e), KIND(TYPE_BOOL));
    if (v.type->kind != TYPE_BOOL)
        spec_fail(s, place_of(e), "expected a condition, found %s%s",
                  symbolic_describe(s->builder, v),
                  lexeme_is(e->end, "=")     ? "; to compare, write '=='"
                  : v.type->kind == TYPE_INT ? "; to test a number, add '!= 0'"
                                             : "");
    term formula = term_and(s->terms, v.defined, v.parts[0]);
    if (s->phrased)
        spec_note_phrase(s, formula, expression_words(&s->in, e));
    return formula;
}

/* `sequence[first..last]`, where a null end is the sequence's own. */
static symbolic lower_slice(spec *s, symbolic sequence, const expression *first,
                            const expression *last, place where)
{
    term_store *ts = s->terms;
    bool is_string = sequence.type->kind == TYPE_STRING;
    term size = is_string ? term_string_op(ts, STRING_LENGTH, sequence.parts, 1) : *sequence.parts;
    term start = term_int(ts, 0), end = size;
    if (first) {
        symbolic index = spec_lower_kind(s, first, TYPE_INT);
        sequence = symbolic_requiring(s->builder, sequence, index.defined);
        sequence = symbolic_requiring(s->builder, sequence, term_le(ts, start, index.parts[0]));
        start = index.parts[0];
    }
    if (last) {
        symbolic index = last == first ? symbolic_integer(s->builder, start)
                                       : spec_lower_kind(s, last, TYPE_INT);
        end = term_add(ts, index.parts[0], term_int(ts, 1));
        sequence = symbolic_requiring(s->builder, sequence, index.defined);
        sequence = symbolic_requiring(s->builder, sequence, term_le(ts, end, size));
    }
    term length = last && last == first ? term_int(ts, 1) : term_sub(ts, end, start);
    sequence = symbolic_requiring(s->builder, sequence, term_le(ts, term_int(ts, 0), length));
    if (!is_string)
        return collection_slice(s->builder, sequence, start, length, where);
    term part = term_string_op(ts, STRING_SUBSTR, (term[]){*sequence.parts, start, length}, 3);
    return symbolic_requiring(
        s->builder, symbolic_scalar(s->builder, type_plain(TYPE_STRING), part), sequence.defined);
}

static void refuse_set_of_times(spec *s, const expression *indexed)
{
    const meaning *named = indexed->kind == SYNTAX_NAME ? spec_find(s, indexed->token->text) : NULL;
    if (named ? named->is_set_of_times : is_set_of_times(indexed))
        spec_fail(s, place_of(indexed),
                  "this is a set of times; " MAP_SPACING_ADVICE "; for a list of times, use [ ]");
}

static symbolic lower_index(spec *s, const expression *e)
{
    refuse_set_of_times(s, e->operands[0]);
    symbolic holder = spec_lower(s, e->operands[0]);
    if (symbolic_contents(holder).type->kind == TYPE_UNION) {
        holder = symbolic_narrow(s->builder, holder, COLLECTION_KINDS);
        holder = symbolic_narrow(s->builder, holder, KIND(TYPE_STRING));
    }
    symbolic base = symbolic_unwrap(s->builder, holder);
    const expression *index = e->operands[1];
    type_kind kind = base.type->kind;
    if (kind == TYPE_RECORD && s->supplier.ask)
        spec_fail(s, place_of(e),
                  "a rule cannot look up a key in an object; name the key under \"properties\", "
                  "and write it after a dot");
    if (kind != TYPE_STRING && kind != TYPE_LIST && kind != TYPE_MAP)
        spec_fail(s, place_of(e), "expected a list, a map or a string, found %s%s",
                  symbolic_describe(s->builder, base),
                  kind == TYPE_INT ? "; for bit 3 of x, write 'x >> 3 & 1'" : "");
    if (index->kind == SYNTAX_RANGE && kind != TYPE_MAP)
        return lower_slice(s, base, index->operands[0], index->operands[1], place_of(e));
    if (kind == TYPE_STRING)
        return lower_slice(s, base, index, index, place_of(e));
    if (kind == TYPE_LIST && index->kind == SYNTAX_NEGATE &&
        index->operands[0]->kind == SYNTAX_LITERAL)
        spec_fail(s, place_of(index), "indices count from 0; for the last element, use last(...)");
    symbolic key = spec_lower(s, index);
    symbolic element = collection_get(s->builder, symbolic_contents(holder), key, place_of(index));
    spec_note_lookup(s, base, key, element, e);
    return symbolic_within(s->builder, holder, element, place_of(index));
}

static symbolic lower_connective(spec *s, const expression *e)
{
    term *conditions = arena_array(&s->memory, term, e->count);
    for (uint32_t i = 0; i < e->count; i++) {
        conditions[i] = spec_lower_condition(s, e->operands[i]);
        if (e->kind == SYNTAX_NOT || (e->kind == SYNTAX_IMPLIES && i + 1 < e->count))
            conditions[i] = term_not(s->terms, conditions[i]);
    }
    term whole = (e->kind == SYNTAX_AND ? term_all : term_any)(s->terms, conditions, e->count);
    return symbolic_truth(s->builder, whole);
}

static symbolic lower_if(spec *s, const expression *e)
{
    uint32_t count = e->count / 2;
    term *conditions = arena_array(&s->memory, term, count);
    symbolic *results = new_values(s, count + 1);
    for (size_t i = 0; i < count; i++) {
        conditions[i] = spec_lower_condition(s, e->operands[2 * i]);
        results[i] = spec_lower(s, e->operands[2 * i + 1]);
    }
    results[count] = spec_lower(s, e->operands[e->count - 1]);
    symbolic_unify(s->builder, results, count + 1, place_of(e->operands[e->count - 1]));
    for (uint32_t i = count; i-- > 0;)
        results[i] =
            symbolic_choose(s->builder, conditions[i], results[i], results[i + 1], place_of(e));
    return results[0];
}

static symbolic lower_arithmetic(spec *s, const expression *e)
{
    symbolic *values = new_values(s, e->count);
    bool is_plain_sum = e->kind == SYNTAX_SUM;
    for (uint32_t i = 0; i < e->count; i++) {
        values[i] = symbolic_unwrap(s->builder, spec_lower(s, e->operands[i]));
        is_plain_sum &= type_is_number(values[i].type);
    }
    for (uint32_t i = 1; i < e->count; i++) {
        const lexeme *joint = e->operands[i]->joint;
        if (!is_plain_sum)
            values[0] =
                arithmetic_apply(s->builder, joint->text, values[0], values[i], joint->where);
        else if (lexeme_is(joint, "-"))
            values[i] = arithmetic_negate(s->builder, values[i], joint->where);
        if (lexeme_is(joint, "div"))
            spec_note_rounding(s, *values[0].parts,
                               lexer_quote(&s->in, e->first, e->operands[i]->end), PHRASE_FLOOR);
        if (lexeme_is(joint, "mod") && s->phrased &&
            kind_of(s->terms, *values[0].parts) == TERM_MOD)
            problem_add_phrase(s->phrased, *values[0].parts,
                               (phrase){lexer_quote(&s->in, e->first, e->operands[i]->end),
                                        .kind = PHRASE_OPERAND});
    }
    return is_plain_sum ? arithmetic_sum(s->builder, values, e->count, place_of(e)) : values[0];
}

static bool is_same_in_each_turn(const spec *s, const expression *e)
{
    const meaning *named = e->kind == SYNTAX_NAME ? spec_find(s, e->token->text) : NULL;
    for (uint32_t i = 0; i < e->count; i++)
        if (e->operands[i] && !is_same_in_each_turn(s, e->operands[i]))
            return false;
    return !named || !named->is_local;
}

void spec_refuse_negative(spec *s, symbolic v, const expression *e, const char *what)
{
    if (v.type->kind == TYPE_INT && kind_of(s->terms, *v.parts) == TERM_NUMBER &&
        v.defined == TRUE_TERM && num_sign(term_number_value(s->terms, *v.parts)) < 0 &&
        is_same_in_each_turn(s, e))
        spec_fail(s, place_of(e), "%s cannot be negative", what);
}

static symbolic lower_bitwise(spec *s, const expression *e)
{
    symbolic result = spec_lower(s, e->operands[0]);
    for (uint32_t i = 1; i < e->count; i++) {
        const lexeme *joint = e->operands[i]->joint;
        symbolic next = spec_lower(s, e->operands[i]);
        if (!strchr("&|^", *joint->text))
            spec_refuse_negative(s, next, e->operands[i],
                                 e->kind == SYNTAX_POWER ? "an exponent" : "a shift");
        if (i == 1 && lexeme_is(joint, "&"))
            spec_note_operand(s, result, e->operands[0]);
        result = bitwise_apply(s->builder, joint->text, result, next, joint->where);
        bool is_last = i + 1 == e->count;
        const lexeme *first = is_last ? e->first : e->operands[0]->first;
        const lexeme *end = is_last ? e->end : e->operands[i]->end;
        if (lexeme_is(joint, ">>") && kind_of(s->terms, *result.parts) == TERM_INT_DIV)
            spec_note_rounding(s, *result.parts, lexer_quote(&s->in, first, end), PHRASE_FLOOR);
        spec_note_bits(s, result, first, end);
    }
    return result;
}

static symbolic lower_unit(spec *s, symbolic amount, const lexeme *unit)
{
    const time_unit *u = time_unit_named(unit);
    amount = symbolic_narrow(s->builder, amount, NUMBER_KINDS);
    bool is_whole = amount.type->kind == TYPE_INT || amount.type->kind == TYPE_DAYS;
    if (!is_whole && amount.type->kind != TYPE_DECIMAL)
        spec_fail(s, unit->where, "expected a number of %ss, found %s", u->name,
                  symbolic_describe(s->builder, amount));
    num size = num_div(&s->memory, num_of(u->size),
                       power_of_ten(s->builder, amount.type->places + u->places));
    uint32_t places = 0;
    for (; !u->in_months && !num_is_int(size) && places < TYPE_MAX_SECOND_PLACES; places++)
        size = num_mul(&s->memory, size, num_of(10));
    if (!num_is_int(size))
        spec_fail(s, unit->where, "this is no whole number of %s",
                  u->in_months ? "months; use a smaller unit" : "nanoseconds");
    type_kind kind = u->in_months ? TYPE_MONTHS : TYPE_SECONDS;
    if (!u->in_months && places == 0 && size.top % SECONDS_PER_DAY == 0) {
        kind = TYPE_DAYS;
        size.top /= SECONDS_PER_DAY;
    }
    term units = term_scale(s->terms, size, amount.parts[0]);
    return symbolic_requiring(
        s->builder, symbolic_scalar(s->builder, type_timed(s->builder, kind, places), units),
        amount.defined);
}

/* Every `step`th operand from `start` on, in their common type. */
static symbolic *lower_alike(spec *s, const expression *e, uint32_t start, uint32_t step)
{
    symbolic *values = new_values(s, e->count);
    for (uint32_t i = start; i < e->count; i += step)
        values[i / step] = spec_lower(s, e->operands[i]);
    symbolic_unify(s->builder, values, e->count / step, place_of(e));
    return values;
}

/* Outside `in`, a set such as the constant {1, 2} is a list. */
static symbolic lower_collection(spec *s, const expression *e)
{
    if (e->count == 0)
        return empty_value(s, e->kind == SYNTAX_LIST ? TYPE_LIST : TYPE_MAP, place_of(e));
    if (e->kind != SYNTAX_MAP) {
        symbolic *items = lower_alike(s, e, 0, 1);
        data_type draft = {.kind = TYPE_LIST, .capacity = e->count, .element = items->type};
        return collection_list(s->builder, type_make(s->builder, draft, place_of(e)), items,
                               place_of(e));
    }
    symbolic *keys = lower_alike(s, e, 0, 2);
    symbolic *elements = lower_alike(s, e, 1, 2);
    if (symbolic_is_none(*keys))
        spec_fail(s, place_of(e), "the keys of a map cannot be optional");
    for (uint32_t i = 0; i < e->count / 2; i++)
        keys[i] = symbolic_unwrap(s->builder, keys[i]);
    return collection_map(s->builder, keys, elements, e->count / 2, place_of(e));
}

static symbolic with_member(spec *s, symbolic record, uint32_t index, symbolic member, place where)
{
    term *parts = symbolic_parts(s->builder, record.type, where);
    memcpy(parts, record.parts, record.type->width * sizeof(term));
    memcpy(parts + (symbolic_member(record, index).parts - record.parts), member.parts,
           member.type->width * sizeof(term));
    return (symbolic){record.type, parts, term_and(s->terms, record.defined, member.defined)};
}

/* An optional member that is left out is none. */
static symbolic lower_record(spec *s, const expression *e)
{
    const meaning *found = spec_find(s, e->token->text);
    if (!found || found->kind != MEANING_TYPE || found->value.type->kind != TYPE_RECORD) {
        spelling guess = {.word = e->token->text};
        spec_suggest_names(s, &guess, true);
        spec_fail(s, e->token->where, "'%s' is not a record type%s", guess.word,
                  found ? "" : spelling_hint(&guess, &s->memory));
    }
    const data_type *type = found->value.type;
    symbolic record = symbolic_default(s->builder, type);
    bool *given = memset(arena_array(&s->memory, bool, type->count), 0, type->count);
    for (uint32_t i = 0; i < e->count; i++) {
        const lexeme *name = e->operands[i]->joint;
        uint32_t index = find_member(s, type, name);
        if (given[index])
            spec_fail(s, name->where, "'%s' is given twice", name->text);
        given[index] = true;
        symbolic member = spec_lower_as(s, e->operands[i], type->members[index]);
        record = with_member(s, record, index, member, name->where);
    }
    for (uint32_t i = 0; i < type->count; i++)
        if (!given[i] && type->members[i]->kind != TYPE_OPTIONAL)
            spec_fail(s, e->token->where, "this %s lacks '%s'", type->name, type->names[i]);
    return record;
}

symbolic spec_lower(spec *s, const expression *e)
{
    builder_spend(s->builder, 1, place_of(e));
    switch (e->kind) {
    case SYNTAX_LITERAL:
        return lower_literal(s, e->token);
    case SYNTAX_NAME:
        return spec_lower_name(s, e->token->text, e->token->where);
    case SYNTAX_IF:
        return lower_if(s, e);
    case SYNTAX_IMPLIES:
    case SYNTAX_OR:
    case SYNTAX_AND:
    case SYNTAX_NOT:
        return lower_connective(s, e);
    case SYNTAX_COMPARE:
        return comparisons_lower(s, e);
    case SYNTAX_SUM:
    case SYNTAX_PRODUCT:
        return lower_arithmetic(s, e);
    case SYNTAX_NEGATE:
        return arithmetic_negate(s->builder, spec_lower(s, e->operands[0]),
                                 place_of(e->operands[0]));
    case SYNTAX_BITWISE:
    case SYNTAX_POWER:
        return lower_bitwise(s, e);
    case SYNTAX_INVERT:
        return bitwise_not(s->builder, spec_lower(s, e->operands[0]), e->token->where);
    case SYNTAX_UNIT:
        return lower_unit(s, spec_lower(s, e->operands[0]), e->token);
    case SYNTAX_MEMBER:
        return lower_member(s, e);
    case SYNTAX_INDEX:
        return lower_index(s, e);
    case SYNTAX_CALL:
        return function_lower(s, e);
    case SYNTAX_LIST:
    case SYNTAX_SET:
    case SYNTAX_MAP:
        return lower_collection(s, e);
    case SYNTAX_RECORD:
        return lower_record(s, e);
    case SYNTAX_RANGE:
        spec_fail(s, place_of(e), "a range can only follow 'in', or stand between [ and ]");
    default:
        spec_fail(s, e->token->where,
                  "'for' can only stand in sum, count, all, any, distinct, min and max");
    }
}

symbolic spec_lower_as(spec *s, const expression *e, const data_type *type)
{
    return symbolic_fit(s->builder, spec_lower_towards(s, e, type), type, place_of(e));
}

const lexeme *expression_root(const expression *target)
{
    while (target->kind != SYNTAX_NAME)
        target = target->operands[0];
    return target->token;
}

static symbolic update_part(spec *s, symbolic whole, const expression *const *steps, uint32_t count,
                            const expression *e);

/* It is not defined where the union has a case that lacks the part. */
static symbolic update_cases(spec *s, symbolic whole, const expression *const *steps,
                             uint32_t count, const expression *e)
{
    const lexeme *name = steps[0]->token;
    symbolic *results = new_values(s, whole.type->count);
    for (uint32_t i = 0; i < whole.type->count; i++) {
        symbolic own = symbolic_member(whole, i);
        bool has_part =
            steps[0]->kind == SYNTAX_INDEX
                ? own.type->element != NULL
                : own.type->members && type_find(own.type, name->text) < own.type->count;
        results[i] = (symbolic){0};
        if (has_part)
            results[i] = symbolic_convert(s->builder, update_part(s, own, steps, count, e),
                                          whole.type, name->where);
    }
    symbolic updated = union_select(s->builder, whole, results, name->where);
    if (!updated.type)
        spec_fail(s, name->where, "no case of %s has this part", whole.type->name);
    return updated;
}

/* `steps` leads from `whole` to the part that changes: members and indices, outermost first. */
static symbolic update_part(spec *s, symbolic whole, const expression *const *steps, uint32_t count,
                            const expression *e)
{
    const data_type *type = whole.type;
    if (count == 0)
        return spec_lower_as(s, e, type);
    const expression *step = steps[0];
    place where = step->token->where;
    whole = symbolic_unwrap(s->builder, whole);
    if (whole.type->kind == TYPE_UNION) {
        whole = update_cases(s, whole, steps, count, e);
    } else if (step->kind == SYNTAX_MEMBER) {
        uint32_t index = member_index(s, whole, step->token);
        symbolic member = update_part(s, symbolic_member(whole, index), steps + 1, count - 1, e);
        whole = with_member(s, whole, index, member, where);
    } else if (step->kind == SYNTAX_INDEX && whole.type->element) {
        symbolic index = spec_lower(s, step->operands[1]);
        symbolic old = collection_get(s->builder, whole, index, where);
        whole = collection_put(s->builder, whole, index,
                               update_part(s, old, steps + 1, count - 1, e), where);
    } else {
        spec_fail(s, where, "only a member of a record or an element of a list or map can be set");
    }
    return symbolic_convert(s->builder, whole, type, where);
}

symbolic spec_lower_update(spec *s, symbolic before, const expression *target, const expression *e)
{
    const expression **steps = arena_array(&s->memory, const expression *, target->height);
    uint32_t first = target->height;
    for (const expression *step = target; step->kind != SYNTAX_NAME; step = step->operands[0])
        steps[--first] = step;
    return update_part(s, before, steps + first, target->height - first, e);
}
