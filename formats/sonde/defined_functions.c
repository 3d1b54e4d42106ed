/* Functions that a text defines, and the clauses of a type, which are functions of `it`.
 *
 * A call is expanded: the body is lowered with the parameters bound to the arguments' values. A
 * function sees only earlier definitions, so none can reach itself, and the size of its expansion
 * is known as soon as it is defined.
 */
#include "formats/sonde/lower.h"

#include "analysis/conjuncts.h"

enum { MAX_EXPANSION = 100000, MAX_PARAMETERS = 100 };

/* After a message of this length, only the outermost call is added to it. */
enum { LONGEST_TRACE = 250 };

typedef vec(const lexeme *) lexeme_vec;

struct defined_function {
    const lexeme *name;
    spec *home;
    uint32_t scope; /* how many of its home's meanings it sees */
    lexeme_vec parameters;
    const expression *body;
    uint64_t size;   /* the nodes of its body, with each call expanded */
    uint32_t height; /* likewise */
};

/* Functions have names of their own, as the built-in ones do: `vat` may be a variable too. */
static const char *function_key(spec *s, const char *name)
{
    s->key.length = 0;
    text_add(&s->key, name);
    text_add(&s->key, "()");
    return text_string(&s->key);
}

const defined_function *spec_find_function(spec *s, const char *name)
{
    const meaning *found = spec_find(s, function_key(s, name));
    return found ? found->function : NULL;
}

static uint32_t position_among(const lexeme_vec *names, const lexeme *name)
{
    uint32_t i = 0;
    while (i < names->count && strcmp(names->items[i]->text, name->text) != 0)
        i++;
    return i;
}

/* ---- Definitions ---- */

typedef struct {
    defined_function *function;
    lexeme_vec bound; /* its parameters, and the names of the loops around the present node */
} body_survey;

static void survey_call(body_survey *v, const lexeme *name, uint32_t depth)
{
    defined_function *f = v->function;
    spec *s = f->home;
    if (f->name && strcmp(name->text, f->name->text) == 0)
        spec_fail(s, name->where,
                  "'%s' cannot call itself; to repeat something, use 'for', as in "
                  "sum(x for x in xs)",
                  name->text);
    const defined_function *callee = spec_find_function(s, name->text);
    if (!callee && function_is_built_in(name->text))
        return;
    if (!callee)
        callee = standard_function(s, name->text);
    if (!callee)
        function_refuse_unknown(s, name);
    f->size += callee->size;
    if (depth + callee->height > f->height)
        f->height = depth + callee->height;
    if (f->size > MAX_EXPANSION)
        spec_fail(s, name->where, "with this call, the function expands to more than %d operations",
                  MAX_EXPANSION);
    if (f->height > EXPRESSION_MAX_DEPTH)
        spec_fail(s, name->where, "with this call, the function nests more than %d deep",
                  EXPRESSION_MAX_DEPTH);
}

/* Measures the expansion, and refuses unknown names even if the function is never called. */
static void survey_body(body_survey *v, const expression *e, uint32_t depth)
{
    spec *s = v->function->home;
    v->function->size++;
    if (e->kind == SYNTAX_CALL)
        survey_call(v, e->token, depth);
    if (e->kind == SYNTAX_NAME && position_among(&v->bound, e->token) == v->bound.count &&
        !spec_find(s, e->token->text) && !(e->joint && lexeme_is(e->joint, "is")))
        spec_lower_name(s, e->token->text, e->token->where);
    uint32_t outer = v->bound.count;
    for (uint32_t i = 1; e->kind == SYNTAX_EACH && i < e->count; i++)
        for (uint32_t k = 0; e->operands[i]->kind == SYNTAX_FOR && k + 1 < e->operands[i]->count;
             k++)
            vec_push(s->pool, &v->bound, e->operands[i]->operands[k]->token);
    for (uint32_t i = 0; i < e->count; i++)
        if (e->operands[i])
            survey_body(v, e->operands[i], depth + e->height - e->operands[i]->height);
    v->bound.count = outer;
}

static void read_body(spec *s, defined_function *f)
{
    f->body = expression_read(&s->in);
    f->height = f->body->height;
    body_survey survey = {.function = f};
    vec_append(s->pool, &survey.bound, f->parameters.items, f->parameters.count);
    survey_body(&survey, f->body, 1);
    vec_free(s->pool, &survey.bound);
    f->scope = spec_enter_scope(s);
}

static void read_parameters(spec *s, defined_function *f)
{
    lexer_expect(&s->in, "(");
    while (!lexeme_is(s->in.at, ")")) {
        const lexeme *name = lexer_expect_name(&s->in, "the name of a parameter");
        if (position_among(&f->parameters, name) < f->parameters.count)
            spec_fail(s, name->where, "there are two parameters '%s'", name->text);
        if (f->parameters.count == MAX_PARAMETERS)
            spec_fail(s, name->where, "a function has at most %d parameters", MAX_PARAMETERS);
        vec_push(s->pool, &f->parameters, name);
        if (lexeme_is(s->in.at, ":"))
            spec_fail(s, s->in.at->where, "write only the name: a parameter takes any type");
        if (!lexer_accept(&s->in, ","))
            break;
    }
    lexer_expect(&s->in, ")");
}

void spec_read_function(spec *s, const lexeme *name)
{
    defined_function *f = pool_make(s->pool, defined_function);
    *f = (defined_function){name, .home = s};
    read_parameters(s, f);
    lexer_expect(&s->in, "=");
    read_body(s, f);
    spec_note_passage(s, PASSAGE_BODY, f->body);
    lexeme key = {.where = name->where, .text = builder_format(s->builder, "%s()", name->text)};
    spec_define(s, &key, MEANING_FUNCTION, (symbolic){0});
    vec_last(&s->meanings).function = f;
}

/* ---- The body in the caller's words ---- */

typedef struct {
    const defined_function *function;
    lexeme *tokens; /* a copy of the body's */
    const char *const *arguments;
} rewording;

static bool loops_over(const expression *e, const lexeme *name)
{
    for (uint32_t i = 1; e->kind == SYNTAX_EACH && i < e->count; i++)
        for (uint32_t k = 0; e->operands[i]->kind == SYNTAX_FOR && k + 1 < e->operands[i]->count;
             k++)
            if (strcmp(e->operands[i]->operands[k]->token->text, name->text) == 0)
                return true;
    return false;
}

/* A name is looked up by its `token`, and quoted from its extent, so the two can differ. */
static void reword(const rewording *r, expression *e, uint32_t parameter)
{
    const lexeme *name = r->function->parameters.items[parameter];
    if (e->kind == SYNTAX_NAME && strcmp(e->token->text, name->text) == 0) {
        ptrdiff_t at = e->token - r->tokens;
        r->tokens[at].text = r->arguments[parameter];
        r->tokens[at].quoted = NULL;
        e->token = r->function->body->first + at;
    }
    if (loops_over(e, name))
        return;
    for (uint32_t i = 0; i < e->count; i++)
        if (e->operands[i])
            reword(r, e->operands[i], parameter);
}

/* A tree that means what the body does, but quotes `age >= 18` for `years >= 18`. */
static const expression *reworded_body(const defined_function *f, const char *const *arguments)
{
    spec *s = f->home;
    size_t count = (size_t)(f->body->end - f->body->first);
    builder_spend(s->builder, 10 * count + f->parameters.count * count, f->body->first->where);
    rewording r = {f, arena_array(&s->memory, lexeme, count + 1), arguments};
    memcpy(r.tokens, f->body->first, count * sizeof(lexeme));
    r.tokens[count] = (lexeme){.kind = LEXEME_END, .where = f->body->end->where, .text = ""};
    expression *body = expression_read(&(lexer){s->env, &s->memory, r.tokens});
    for (uint32_t i = 0; i < f->parameters.count; i++)
        reword(&r, body, i);
    return body;
}

static const char *argument_words(spec *s, const expression *e)
{
    const char *words = expression_words(&s->in, e);
    bool is_loose = e->kind >= SYNTAX_IF && e->kind <= SYNTAX_UNIT;
    bool is_enclosed = lexeme_is(e->first, "(") && e->count > 0 && e->operands[0] &&
                       e->operands[0]->first != e->first;
    return is_loose && !is_enclosed ? builder_format(s->builder, "(%s)", words) : words;
}

/* A loop expands the same call many times, so each is reworded once. */
static const expression *body_for_call(spec *s, const defined_function *f, const expression *call)
{
    if (!s->phrased || f->home->is_standard)
        return f->body;
    uint32_t known = map_get(&s->reworded_at, (uintptr_t)call);
    if (known != MAP_NONE)
        return s->reworded.items[known];
    const char **arguments = arena_array(&s->memory, const char *, call->count + 1);
    for (uint32_t i = 0; i < call->count; i++)
        arguments[i] = argument_words(s, call->operands[i]);
    const expression *body = reworded_body(f, arguments);
    map_put(s->pool, &s->reworded_at, (uintptr_t)call, s->reworded.count);
    vec_push(s->pool, &s->reworded, body);
    return body;
}

/* ---- Calls ---- */

typedef struct {
    const defined_function *function;
    const expression *body;
    const symbolic *arguments;
    problem *phrased;
    bool wants_condition;
    statement_set used; /* by the caller, and afterwards by the body too */
    symbolic result;
} expansion;

static void lower_body(void *argument)
{
    expansion *x = argument;
    spec *home = x->function->home;
    for (uint32_t i = 0; i < x->function->parameters.count; i++) {
        const lexeme *name = x->function->parameters.items[i];
        spec_bind(home, name->text, name->where, x->arguments[i]);
    }
    x->result = x->wants_condition
                    ? symbolic_truth(home->builder, spec_lower_condition(home, x->body))
                    : spec_lower(home, x->body);
}

/* False if it has failed. The standard module lends no words: its users have never seen them. */
static bool expand(expansion *x)
{
    spec *home = x->function->home;
    meaning_span unseen = home->unseen;
    problem *phrased = home->phrased;
    statement_set used = home->used;
    uint32_t scope = spec_enter_scope(home);
    home->unseen = (meaning_span){x->function->scope, scope};
    home->phrased = home->is_standard ? NULL : x->phrased;
    home->used = x->used;
    home->main->open_calls++;
    bool is_done = env_protect(home->env, lower_body, x);
    home->main->open_calls--;
    if (!is_done)
        return false;
    spec_leave_scope(home, scope);
    x->used = home->used;
    home->unseen = unseen;
    home->phrased = phrased;
    home->used = used;
    return true;
}

/* A reason names the equation that fails, and that of a check digit has no words of its own. */
static void lend_words(problem *phrased, term whole, const char *words)
{
    enum { MOST_OPENED = 1000 };
    term_vec parts = {0};
    problem_add_phrase(phrased, whole, (phrase){.text = words});
    gather_operands(phrased->pool, phrased->terms, whole, TERM_AND, MOST_OPENED, &parts);
    vec_each (part, &parts)
        if (kind_of(phrased->terms, *part) == TERM_EQ)
            problem_add_phrase(phrased, *part, (phrase){words, .meaning = whole});
    vec_free(phrased->pool, &parts);
}

/* Adds the call to the failure in its body. */
static _Noreturn void refuse_call(spec *s, const defined_function *f, const expression *call)
{
    const failure *inner = &s->env->failure;
    if (inner->kind != FAILURE_INPUT || s->is_standard)
        env_fail_again(s->env);
    if (f->home->is_standard)
        spec_fail(s, call->token->where, "in %s: %s", f->name->text, inner->message);
    if (s->main->open_calls > 0 && strlen(inner->message) > LONGEST_TRACE)
        env_fail_again(s->env);
    spec_fail(s, inner->where, "%.*s; in the call '%s' on %s", 3 * LONGEST_TRACE / 2,
              inner->message, expression_words(&s->in, call),
              spec_line_words(s, call->token->where, inner->where));
}

symbolic defined_function_lower(spec *s, const defined_function *f, const expression *call)
{
    uint32_t count = f->parameters.count;
    if (call->count != count)
        spec_fail(s, call->token->where, "%s takes %u argument%s, not %u", f->name->text, count,
                  count == 1 ? "" : "s", call->count);
    symbolic *arguments = arena_array(&s->memory, symbolic, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        arguments[i] = spec_lower(s, call->operands[i]);
        if (arguments[i].type->kind == TYPE_BOOL)
            spec_note_operand(s, arguments[i], call->operands[i]);
    }
    expansion x = {f, body_for_call(s, f, call), arguments, s->phrased, .used = s->used};
    if (!expand(&x))
        refuse_call(s, f, call);
    s->used = x.used;
    if (x.result.type->kind == TYPE_BOOL)
        spec_note_operand(s, x.result, call);
    if (x.result.type->kind == TYPE_BOOL && s->phrased && f->home->is_standard)
        lend_words(s->phrased, *x.result.parts, expression_words(&s->in, call));
    return x.result;
}

/* ---- The clauses of a type ---- */

typedef struct {
    type_clause clause;
    defined_function function;
    const expression *body; /* in the words for `path` */
    const char *path;
} written_clause;

static term lower_clause(const type_clause *clause, const data_type *type, const term *parts,
                         const char *path, const char **words)
{
    written_clause *own = clause->closure;
    spec *home = own->function.home;
    if (!own->path || strcmp(own->path, path) != 0) {
        own->body = reworded_body(&own->function, &path);
        own->path = path;
    }
    problem *phrased = clause->is_typical ? NULL : home->main->phrased;
    expansion x = {&own->function, own->body, &(symbolic){type, parts, TRUE_TERM}, phrased,
                   .wants_condition = true};
    if (!expand(&x))
        env_fail_again(home->env);
    *words = expression_words(&home->in, own->body);
    if (phrased && home->is_standard)
        lend_words(phrased, *x.result.parts, *words);
    return *x.result.parts;
}

/* In an older file, the word may begin a declaration or a transition. */
static bool starts_type_clause(const lexeme *t)
{
    return (lexeme_is(t, "where") || lexeme_is(t, "typically")) && !lexeme_is(t + 1, ":") &&
           !lexeme_is(t + 1, ",") && !lexeme_is(t + 1, "?");
}

const data_type *spec_read_clauses(spec *s, const lexeme *name, const data_type *type)
{
    static const lexeme subject = {.kind = LEXEME_NAME, .text = "it"};
    while (starts_type_clause(s->in.at)) {
        const lexeme *word = lexer_take(&s->in), *label = name;
        if (s->in.at->kind == LEXEME_NAME && lexeme_is(s->in.at + 1, ":")) {
            label = lexer_take(&s->in);
            lexer_take(&s->in);
        }
        written_clause *own = pool_make(s->pool, written_clause);
        own->clause =
            (type_clause){lower_clause, own,          label->text, lexeme_is(word, "typically"),
                          word->where,  type->clauses};
        own->function.home = s;
        vec_push(s->pool, &own->function.parameters, &subject);
        read_body(s, &own->function);
        if (!own->clause.is_typical)
            spec_note_passage(s, PASSAGE_RULE, own->function.body);
        data_type *refined = arena_copy(&s->memory, type, sizeof *type);
        refined->clauses = &own->clause;
        type = refined;
    }
    return type;
}
