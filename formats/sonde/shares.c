#include "formats/sonde/shares.h"

#include "formats/sonde/lower.h"

enum { DEFAULT_PERCENTAGE = 80, MAX_TABLE_ENTRIES = 1000 };

typedef struct {
    const expression *key;    /* null for `else` */
    const expression *weight; /* null for an `else` that is not written, and so weighs nothing */
    const char *words;
    bool is_percentage;
} table_entry;

struct share_rule {
    expression *body;
    const expression *each;   /* with the `for` clauses, or null */
    const char *words;        /* of a condition */
    num percentage;           /* likewise */
    vec(table_entry) entries; /* none for a condition; otherwise the last is `else` */
};

/* ---- Reading ---- */

/* A type may be defined after the rule that uses it. */
static bool names_a_type(const spec *s, const lexeme *name)
{
    const meaning *known = spec_find(s, name->text);
    if (known)
        return known->kind == MEANING_TYPE;
    for (const lexeme *t = name; t->kind != LEXEME_END; t++)
        if ((lexeme_is(t, "record") || lexeme_is(t, "type")) && lexeme_is(t + 1, name->text))
            return true;
    return false;
}

/* The brace of `op { a: 1 }`, which would otherwise open a record; or null. */
static const lexeme *find_table_brace(const spec *s)
{
    const lexeme *t = s->in.at;
    for (int depth = 0; t->kind != LEXEME_END && !(t->starts_line && lexeme_is(t, "usually"));
         t++) {
        if (depth == 0 && t->kind == LEXEME_NAME && lexeme_is(t + 1, "{") && !names_a_type(s, t))
            return t + 1;
        depth += lexeme_is(t, "(") || lexeme_is(t, "[") || lexeme_is(t, "{");
        depth -= lexeme_is(t, ")") || lexeme_is(t, "]") || lexeme_is(t, "}");
    }
    return NULL;
}

static void read_entry(spec *s, share_rule *rule)
{
    lexer *in = &s->in;
    if (rule->entries.count > 0 && !vec_last(&rule->entries).key)
        spec_fail(s, in->at->where, "'else' must be the last entry");
    if (rule->entries.count == MAX_TABLE_ENTRIES)
        spec_fail(s, in->at->where, "a table may have at most %d entries", MAX_TABLE_ENTRIES);
    table_entry entry = {.key = lexer_accept(in, "else") ? NULL : expression_read(in)};
    if (!lexeme_is(in->at, ":") && in->at[-1].kind == LEXEME_TIME)
        spec_fail(s, in->at[-1].where,
                  "'%s' is read as a time; put a space after each colon, as in { 0: 30 }",
                  in->at[-1].text);
    lexer_expect(in, ":");
    entry.weight = expression_read(in);
    if (lexeme_is(in->at, ":"))
        spec_fail(s, in->at->where,
                  "expected a comma before this key; a minus does not start a new entry");
    entry.is_percentage = lexer_accept(in, "%");
    vec_push(s->pool, &rule->entries, entry);
}

static void read_table(spec *s, share_rule *rule)
{
    do
        read_entry(s, rule);
    while ((lexer_accept(&s->in, ",") || s->in.at->starts_line) && !lexeme_is(s->in.at, "}"));
    lexer_expect(&s->in, "}");
    if (vec_last(&rule->entries).key)
        vec_push(s->pool, &rule->entries, (table_entry){0});
}

static bool read_percentage(spec *s, num *percentage)
{
    if (s->in.at->kind != LEXEME_NUMBER)
        return false;
    const lexeme *share = lexer_take(&s->in);
    if (!lexer_accept(&s->in, "%") || num_less(num_of(100), share->number))
        spec_fail(s, share->where, "expected a share from 0%% to 100%%");
    *percentage = share->number;
    return true;
}

const share_rule *share_rule_read(spec *s)
{
    lexer *in = &s->in;
    share_rule *rule = pool_make(s->pool, share_rule);
    rule->body = expression_read_before(in, find_table_brace(s));
    rule->percentage = num_of(DEFAULT_PERCENTAGE);
    bool has_table = lexer_accept(in, "{");
    if (has_table)
        read_table(s, rule);
    bool has_amount = has_table || read_percentage(s, &rule->percentage);
    const char *body = expression_words(in, rule->body), *loop = "";
    if (lexeme_is(in->at, "for")) {
        const lexeme *first = in->at;
        rule->each = expression_read_clauses(in, rule->body);
        loop = builder_format(s->builder, " %s", lexer_quote(in, first, in->at));
        if (!has_amount)
            read_percentage(s, &rule->percentage);
    }
    rule->words = builder_format(s->builder, "%s%s", body, loop);
    vec_each (entry, &rule->entries)
        entry->words = builder_format(s->builder, "%s { %s }%s", body,
                                      entry->key ? expression_words(in, entry->key) : "else", loop);
    return rule;
}

/* ---- Keys ---- */

/* The values of a key, if those are plainly the constants from `low` to `high`. */
typedef struct {
    const data_type *type; /* or null if they are not */
    term low, high;
} key_span;

static term constant_of(const spec *s, symbolic v)
{
    bool is_plain = type_is_scalar(v.type) && v.type->width == 1 && v.defined == TRUE_TERM;
    return is_plain && term_is_constant(s->terms, *v.parts) ? *v.parts : NO_TERM;
}

static bool has_same_units(const data_type *a, const data_type *b)
{
    return a && b && a->kind == b->kind && a->places == b->places && a->names == b->names;
}

static key_span span_of_key(spec *s, const expression *key)
{
    bool is_range = key->kind == SYNTAX_RANGE;
    if (key->kind == SYNTAX_SET || key->kind == SYNTAX_LIST ||
        (is_range && (!key->operands[0] || !key->operands[1])))
        return (key_span){0};
    symbolic low = spec_lower(s, is_range ? key->operands[0] : key);
    symbolic high = is_range ? spec_lower(s, key->operands[1]) : low;
    key_span span = {low.type, constant_of(s, low), constant_of(s, high)};
    return span.low && span.high && has_same_units(low.type, high.type) ? span : (key_span){0};
}

static bool keys_may_overlap(const term_store *ts, key_span a, key_span b)
{
    if (!has_same_units(a.type, b.type))
        return true;
    if (kind_of(ts, a.low) != TERM_NUMBER)
        return a.low != a.high || b.low != b.high || a.low == b.low;
    return !num_less(term_number_value(ts, a.high), term_number_value(ts, b.low)) &&
           !num_less(term_number_value(ts, b.high), term_number_value(ts, a.low));
}

/* As `value in key` for a range or a collection, and else as `value == key`. */
static term lower_key(spec *s, expression *value, const expression *key)
{
    bool is_many = key->kind == SYNTAX_RANGE || key->kind == SYNTAX_SET ||
                   key->kind == SYNTAX_LIST || spec_lower(s, key).type->kind == TYPE_LIST;
    lexeme joint = {is_many ? LEXEME_RESERVED : LEXEME_SYMBOL, .where = key->first->where,
                    .text = is_many ? "in" : "=="};
    expression right = *key;
    right.joint = &joint;
    right.link_words = expression_words(&s->in, key);
    expression test = {.kind = SYNTAX_COMPARE,
                       .count = 2,
                       .token = &joint,
                       .first = key->first,
                       .end = key->end,
                       .operands = (expression *[]){value, &right}};
    return spec_lower_condition(s, &test);
}

static term lower_case_key(spec *s, const expression *value, const expression *key)
{
    lexeme joint[2] = {{LEXEME_NAME, .where = key->first->where, .text = "is"}, *key->token};
    expression right = *key;
    right.joint = joint;
    return spec_lower_is(s, spec_lower(s, value), &right);
}

/* ---- Targets ---- */

typedef struct {
    spec *spec;
    const share_rule *rule;
} share_lowering;

static void aim_at(spec *s, term given, term formula, double share, const char *words,
                   const void *table)
{
    builder_aim_at_share(s->builder, term_and(s->terms, given, formula), share, words);
    target_frequency *added = &vec_last(&s->builder->problem->target_frequencies);
    added->given = given == TRUE_TERM ? NO_TERM : given;
    added->table = table;
}

static double lower_weight(spec *s, const expression *e)
{
    if (!e)
        return 0;
    term weight = constant_of(s, spec_lower_kind(s, e, TYPE_REAL));
    if (!weight || num_sign(term_number_value(s->terms, weight)) < 0)
        spec_fail(s, e->first->where, "expected a weight: a constant number, 0 or more");
    return num_to_double(term_number_value(s->terms, weight));
}

typedef struct {
    double weight;
    key_span span;
    term holds;
} lowered_entry;

/* Whoever writes 70% means it. Three times 33% may pass. */
static void check_percentages(spec *s, const share_rule *rule, double total)
{
    vec_each (entry, &rule->entries)
        if (entry->weight && !entry->is_percentage)
            return;
    if (total < 99 || total > 101)
        spec_fail(s, rule->body->first->where,
                  "these shares do not add up to 100%%; give the rest to 'else', or write weights "
                  "without %%");
}

/* A value belongs to the first key that has it. */
static void lower_table(spec *s, const share_rule *rule, term given)
{
    term_store *ts = s->terms;
    place where = rule->body->first->where;
    symbolic value = symbolic_contents(spec_lower(s, rule->body));
    if (value.type->kind == TYPE_LIST || value.type->kind == TYPE_MAP)
        spec_fail(s, where, "a table weighs one value; weigh length(...), or add 'for x in ...'");
    uint32_t count = rule->entries.count;
    lowered_entry *lowered = arena_array(&s->memory, lowered_entry, count);
    double total = 0;
    for (uint32_t i = 0; i < count; i++) {
        const table_entry *entry = &rule->entries.items[i];
        lowered[i] = (lowered_entry){lower_weight(s, entry->weight), .holds = TRUE_TERM};
        total += lowered[i].weight;
        if (entry->key && spec_names_case(s, value.type, entry->key)) {
            lowered[i].holds = lower_case_key(s, rule->body, entry->key);
        } else if (entry->key) {
            lowered[i].holds = lower_key(s, rule->body, entry->key);
            lowered[i].span = span_of_key(s, entry->key);
        }
    }
    if (!(total > 0 && total <= 1e300))
        spec_fail(s, where,
                  total > 0 ? "the weights are too large" : "some weight must be above 0");
    check_percentages(s, rule, total);
    term *all = arena_array(&s->memory, term, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t used = 0;
        all[used++] = lowered[i].holds;
        for (uint32_t earlier = 0; earlier < i; earlier++)
            if (keys_may_overlap(ts, lowered[earlier].span, lowered[i].span))
                all[used++] = term_not(ts, lowered[earlier].holds);
        builder_spend(s->builder, used + i / 8, where);
        aim_at(s, given, term_all(ts, all, used), lowered[i].weight / total,
               rule->entries.items[i].words, lowered);
    }
}

static void lower_turn(void *lowering, term given)
{
    spec *s = ((share_lowering *)lowering)->spec;
    const share_rule *rule = ((share_lowering *)lowering)->rule;
    if (given == FALSE_TERM)
        return;
    if (rule->entries.count > 0)
        lower_table(s, rule, given);
    else
        aim_at(s, given, spec_lower_condition(s, rule->body), num_to_double(rule->percentage) / 100,
               rule->words, NULL);
}

void share_rule_lower(spec *s, const share_rule *rule)
{
    share_lowering lowering = {s, rule};
    if (rule->each)
        spec_each_turn(s, rule->each, lower_turn, &lowering);
    else
        lower_turn(&lowering, TRUE_TERM);
}
