/* The statements of a data file. Rules are lowered last, so they may come before the variables that
 * they speak of.
 */
#include "formats/sonde/read.h"

#include "formats/sonde/lower.h"
#include "formats/sonde/shares.h"

typedef struct {
    rule_kind kind;
    place where;
    const lexeme *name; /* or null */
    const expression *body;
    const share_rule *shares; /* of `usually`, in place of the body */
    num weight;
} rule;

typedef struct {
    spec *spec;
    vec(rule) rules;
    map named_rules; /* from a name's hash to its rule */
} data_file;

static void read_declaration(data_file *file)
{
    spec *s = file->spec;
    const lexeme *first = s->in.at;
    if (s->supplier.ask)
        spec_fail(s, first->where,
                  "the variables are the schema's properties, so declare none; for a value that "
                  "follows from them, write 'let'");
    do {
        lexer_expect_any_name(&s->in, "the name of a variable");
        lexer_accept(&s->in, "?");
    } while (lexer_accept(&s->in, ","));
    const lexeme *colon = lexer_expect(&s->in, ":");
    const data_type *type = spec_read_type(s);
    for (const lexeme *name = first; name < colon; name++) {
        if (name->kind != LEXEME_NAME)
            continue;
        if (strcmp(name->text, "sonde") == 0 ||
            strncmp(name->text, "sonde.", strlen("sonde.")) == 0)
            spec_fail(s, name->where, "the name '%s' is kept for notes about rows", name->text);
        const data_type *own =
            lexeme_is(name + 1, "?") ? type_omissible(s->builder, type, name->where) : type;
        symbolic v = builder_declare(s->builder, name->text, own, name->where);
        spec_define(s, name, MEANING_VALUE, v);
    }
    if (lexeme_is(s->in.at, "="))
        spec_fail(s, s->in.at->where, "to fix a value, write 'require %s == ...'", first->text);
}

static const lexeme *read_rule_name(data_file *file)
{
    spec *s = file->spec;
    bool may_be_name = s->in.at->kind == LEXEME_NAME || s->in.at->kind == LEXEME_STRING;
    if (!may_be_name || !lexeme_is(s->in.at + 1, ":"))
        return NULL;
    const lexeme *name = lexer_expect_any_name(&s->in, "the name of a rule");
    lexer_take(&s->in);
    uint64_t hash = hash_bytes(name->text, strlen(name->text));
    map_cursor cursor = map_find(&file->named_rules, hash);
    for (uint32_t i; (i = map_next(&cursor)) != MAP_NONE;)
        if (strcmp(name->text, file->rules.items[i].name->text) == 0)
            spec_fail(s, name->where, "the rule on line %u has the name '%s' already",
                      file->rules.items[i].where.line, name->text);
    map_add(s->pool, &file->named_rules, hash, file->rules.count);
    return name;
}

static num read_weight(spec *s)
{
    if (!lexeme_is(s->in.at, "weight") || lexeme_is_declared(s->in.at) ||
        lexeme_is(s->in.at + 1, ","))
        return NUM_ONE;
    lexer_take(&s->in);
    if (s->in.at->kind != LEXEME_NUMBER || num_is_zero(s->in.at->number))
        lexer_expected(&s->in, "a weight above 0");
    return lexer_take(&s->in)->number;
}

static void read_rule(data_file *file, rule_kind kind)
{
    spec *s = file->spec;
    rule r = {.kind = kind, .where = lexer_take(&s->in)->where};
    r.name = read_rule_name(file);
    if (kind == RULE_USUALLY)
        r.shares = share_rule_read(s);
    else
        r.body = expression_read(&s->in);
    if (kind == RULE_REQUIRE)
        spec_note_passage(s, PASSAGE_RULE, r.body);
    else if (kind == RULE_PREFER)
        r.weight = read_weight(s);
    vec_push(s->pool, &file->rules, r);
}

static _Noreturn void refuse_statement(spec *s)
{
    static const char *const words[] = {"enum", "record", "type", "let", "const"};
    const lexeme *word = s->in.at;
    if (lexeme_is(word, "machine") || lexeme_is(word, "system") || lexeme_is(word, "purpose"))
        spec_fail(s, word->where, "this file holds a machine; see 'sonde tests --help'");
    if (word->kind != LEXEME_NAME && !word->starts_line)
        lexer_expected(&s->in, "an operator or the end of the line");
    if (word->kind != LEXEME_NAME)
        lexer_expected(&s->in, "a declaration such as 'x: int', or a rule such as 'require x > 0'");
    spelling guess = {.word = word->text};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        spelling_consider(&guess, words[i]);
        spelling_consider(&guess, rule_words[i]);
    }
    spelling_consider(&guess, "goal");
    spelling_consider(&guess, "import");
    if (lexeme_is(word, "where") || lexeme_is(word, "typically"))
        spec_fail(s, word->where, "'%s' follows a named type, as in 'type T = int %s it > 0'",
                  word->text, word->text);
    if (spec_find(s, word->text) || lexeme_is(word, "assert"))
        spec_fail(s, word->where, "a rule starts with 'require'");
    spec_fail(s, word->where, "expected a declaration such as '%s: int', or a rule%s", word->text,
              spelling_hint(&guess, &s->memory));
}

static void read_statement(data_file *file)
{
    spec *s = file->spec;
    const lexeme *word = s->in.at;
    if (spec_read_import(s) || spec_read_definition(s))
        return;
    bool has_colon = lexeme_is(word + 1, ":");
    if (has_colon && (lexeme_is(word, "require") || lexeme_is(word, "usually")))
        spec_fail(s, word[1].where, "write '%s RULE' or '%s NAME: RULE'", word->text, word->text);
    if (lexeme_is_declared(word) || lexeme_is(word + 1, ",")) {
        read_declaration(file);
        return;
    }
    for (rule_kind kind = 0; rule_words[kind]; kind++) {
        if (lexeme_is(word, rule_words[kind])) {
            read_rule(file, kind);
            return;
        }
    }
    if (!lexeme_is(word, "goal"))
        refuse_statement(s);
    read_rule(file, RULE_GOAL);
}

static void lower_rule(spec *s, const rule *r)
{
    if (r->kind == RULE_USUALLY) {
        share_rule_lower(s, r->shares);
        return;
    }
    const char *name = r->name ? builder_shown_name(s->builder, r->name->text) : NULL;
    const char *written = lexer_quote(&s->in, r->body->first, r->body->end);
    if (r->kind == RULE_MINIMIZE || r->kind == RULE_MAXIMIZE) {
        builder_optimize(s->builder,
                         r->kind == RULE_MINIMIZE ? OBJECTIVE_MINIMIZE : OBJECTIVE_MAXIMIZE,
                         spec_lower(s, r->body), name ? name : written, r->body->first->where);
        return;
    }
    term formula = spec_lower_condition(s, r->body);
    if (r->kind == RULE_REQUIRE) {
        builder_require(s->builder, formula, name, written, r->where);
        vec_last(&s->builder->problem->constraints).sources = s->used;
    } else if (r->kind == RULE_GOAL) {
        problem *into = s->builder->problem;
        vec_push(into->pool, &into->goals, (stated_goal){formula, name ? name : written, r->where});
    } else {
        builder_prefer(s->builder, formula, r->weight);
    }
}

static void read_file(void *argument)
{
    data_file *file = argument;
    lexer *in = &file->spec->in;
    while (in->at->kind != LEXEME_END)
        if (!lexer_accept(in, ";"))
            read_statement(file);
    problem *into = file->spec->phrased;
    vec_each (r, &file->rules) {
        /* Only what decides whether a row is valid lends its words to reasons. */
        file->spec->phrased = r->kind == RULE_REQUIRE ? into : NULL;
        spec_begin_statement(file->spec);
        if (r->kind != RULE_GOAL)
            lower_rule(file->spec, r);
    }
    builder_mark_trusted(file->spec->builder);
    builder_settle_typical(file->spec->builder);
    /* Goals come last, so that they change nothing for the commands that ignore them. */
    file->spec->phrased = NULL;
    vec_each (r, &file->rules)
        if (r->kind == RULE_GOAL)
            lower_rule(file->spec, r);
}

void spec_read_statements(spec *s, problem *into)
{
    s->builder->problem = s->phrased = into;
    data_file file = {.spec = s};
    env_locate(s->env, read_file, &file, &s->builder->latest);
}

void spec_read_problem(problem *into, const char *bytes, size_t length, uint32_t spare_elements)
{
    spec *s = spec_new(into->pool, into->terms, bytes, length);
    s->builder->spare_elements = spare_elements;
    spec_read_statements(s, into);
}

void spec_read_variant(problem *into, const char *bytes, size_t length, uint32_t spare_elements)
{
    spec *s = spec_new(into->pool, into->terms, bytes, length);
    s->builder->spare_elements = spare_elements;
    s->builder->ignores_cases = true;
    spec_read_statements(s, into);
}

bool spec_has_machine(pool *parent, const char *bytes, size_t length)
{
    pool *p = pool_new(parent);
    arena storage = arena_in(p);
    const lexeme *t = lexer_open(p, &storage, bytes, length).at;
    while (t->kind != LEXEME_END && !lexeme_starts_section(t))
        t++;
    bool is_found = t->kind != LEXEME_END;
    pool_free(p);
    return is_found;
}
