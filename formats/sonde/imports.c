/* `import`: reads a file of definitions once, and gives its names to each file that imports it. */
#include "formats/sonde/lower.h"

enum { MAX_IMPORT_DEPTH = 64 };

static spec *module_at(spec *importer, const loaded_file *from, const char *path, place where);

/* ---- Reading a module ---- */

/* The token after `( ... )`; `t` itself if none starts there, or if it is not closed before the
 * next machine. */
static const lexeme *after_parentheses(const lexeme *t)
{
    if (!lexeme_is(t, "("))
        return t;
    uint32_t depth = 0;
    for (const lexeme *at = t; at->kind != LEXEME_END; at++) {
        if (lexeme_is(at, "machine") && at[1].kind == LEXEME_NAME)
            break;
        depth += (uint32_t)lexeme_is(at, "(") - (uint32_t)lexeme_is(at, ")");
        if (depth == 0)
            return at + 1;
    }
    return t;
}

void spec_skip_parentheses(spec *s)
{
    const lexeme *opening = s->in.at;
    s->in.at = after_parentheses(opening);
    if (s->in.at == opening && lexeme_is(opening, "("))
        spec_fail(s, opening->where, "this '(' has no ')'");
}

bool lexeme_starts_section(const lexeme *t)
{
    if (t->kind != LEXEME_NAME || t[1].kind != LEXEME_NAME)
        return false;
    if (lexeme_is(t, "machine"))
        return lexeme_is(after_parentheses(t + 2), "{");
    return (lexeme_is(t, "purpose") && lexeme_is(t + 2, "{")) ||
           (lexeme_is(t, "system") && lexeme_is(t + 2, "="));
}

/* Leaves it to the reader of machines, if there is one. A purpose stays with its own file. */
static void skip_section(spec *s)
{
    const lexeme *word = lexer_take(&s->in), *name = lexer_take(&s->in);
    if (!lexeme_is(word, "purpose"))
        vec_push(s->pool, &s->sections, word);
    if (!lexer_accept(&s->in, "=")) {
        spec_skip_parentheses(s);
        spec_skip_braces(s, name);
        return;
    }
    do {
        lexer_expect_name(&s->in, "the name of a machine");
        if (lexer_accept(&s->in, ":"))
            lexer_expect_name(&s->in, "the name of a machine");
        spec_skip_parentheses(s);
    } while (lexer_accept(&s->in, "|"));
}

static _Noreturn void refuse_in_module(spec *s, place imported_at)
{
    const lexeme *word = s->in.at;
    bool is_variable =
        lexeme_is(word + 1, ":") || lexeme_is(word + 1, ",") || lexeme_is(word + 1, "?");
    bool is_rule = lexeme_is(word, "goal");
    for (const char *const *known = rule_words; *known; known++)
        is_rule |= lexeme_is(word, *known);
    if (!is_variable && !is_rule)
        lexer_expected(&s->in, "'type', 'enum', 'record', 'let', 'const', 'machine' or 'import'");
    spec_fail(s, word->where, "this file is imported on %s, so it may hold only definitions; %s",
              spec_line_words(s, imported_at, word->where),
              is_variable ? "put its variables in a record, and declare that where it is used"
                          : "make the rule a function, or a type's 'where'");
}

typedef struct {
    spec *module;
    place imported_at;
} module_reading;

static void read_module(void *argument)
{
    module_reading *job = argument;
    spec *s = job->module;
    spec_open_text(s, s->file->bytes, s->file->length);
    while (s->in.at->kind != LEXEME_END) {
        if (lexeme_starts_section(s->in.at))
            skip_section(s);
        else if (!lexer_accept(&s->in, ";") && !spec_read_import(s) && !spec_read_definition(s))
            refuse_in_module(s, job->imported_at);
    }
}

static spec *read_new_module(spec *importer, const loaded_file *file, place where)
{
    spec *s = spec_beside(importer, file);
    s->passages = s->main->passages;
    builder_allow_source(s->builder, file->length);
    if (!env_protect(s->env, read_module, &(module_reading){s, where})) {
        place *at = &s->env->failure.where;
        if (at->line > 0 && !at->file)
            at->file = file; /* the lexer does not know it */
        env_fail_again(s->env);
    }
    return s;
}

/* ---- Finding a module ---- */

/* `open` has the files that are being read, of which the one at `first` is wanted again. */
static _Noreturn void refuse_cycle(spec *s, const char *name, uint32_t first, place where)
{
    text cycle = text_in(s->pool);
    text_format(&cycle, "%s imports ", name);
    for (uint32_t i = first; i < s->main->open_files.count; i++)
        text_format(&cycle, "%s, which imports ", s->main->open_files.items[i]->name);
    spec_fail(s, where, "imports may not form a cycle: %s%s", text_string(&cycle), name);
}

static void require_no_cycle(spec *s, const char *name, place where)
{
    const char *main_name = files_main_name(s->env);
    if (main_name && strcmp(name, main_name) == 0)
        refuse_cycle(s, name, 0, where);
    for (uint32_t i = 0; i < s->main->open_files.count; i++)
        if (strcmp(name, s->main->open_files.items[i]->name) == 0)
            refuse_cycle(s, name, i + 1, where);
    if (s->main->open_files.count == MAX_IMPORT_DEPTH)
        spec_fail(s, where, "imports may nest at most %d deep", MAX_IMPORT_DEPTH);
}

/* A link or an absolute path gives a file a second name. It is then known by its text, and by
 * that text's imports leading to the same modules. */
static bool is_same_module(spec *s, const spec *known, const loaded_file *file, place where)
{
    if (known->file->length != file->length ||
        memcmp(known->file->bytes, file->bytes, file->length) != 0)
        return false;
    vec_each (made, &known->imports)
        if (module_at(s, file, made->path, where) != made->module)
            return false;
    return true;
}

static spec *module_at(spec *importer, const loaded_file *from, const char *path, place where)
{
    spec *main = importer->main;
    const char *name = files_resolve(main->pool, from, path);
    env_charge(main->env, main->modules.count);
    vec_each (known, &main->modules)
        if (strcmp(known->path, name) == 0)
            return known->module;
    require_no_cycle(importer, name, where);
    const loaded_file *file = files_load(main->env, name, where);
    vec_push(main->pool, &main->open_files, file);
    spec *found = NULL;
    for (uint32_t i = 0; i < main->modules.count && !found; i++)
        if (is_same_module(importer, main->modules.items[i].module, file, where))
            found = main->modules.items[i].module;
    if (!found)
        found = read_new_module(importer, file, where);
    main->open_files.count--;
    vec_push(main->pool, &main->modules, (named_module){name, found});
    return found;
}

const spec *spec_of_file(const spec *s, const loaded_file *file)
{
    vec_each (known, &s->main->modules)
        if (known->module->file == file)
            return known->module;
    return s->main;
}

/* ---- Taking its names ---- */

static void take_meaning(spec *s, const meaning *given, place where)
{
    const meaning *earlier = spec_find(s, given->name);
    if (earlier && earlier->kind != MEANING_LABEL && given->kind != MEANING_LABEL)
        spec_fail(s, where, "'%s' is declared both on %s and on %s", given->name,
                  spec_line_words(s, earlier->where, where),
                  spec_line_words(s, given->where, where));
    builder_spend(s->builder, 1, where);
    uint32_t index = s->meanings.count;
    spec_define(s, &(lexeme){.where = given->where, .text = given->name}, given->kind,
                given->value);
    if (index == s->meanings.count)
        return;
    s->meanings.items[index].function = given->function;
    s->meanings.items[index].is_set_of_times = given->is_set_of_times;
    s->meanings.items[index].sources = given->sources;
}

/* With those that it has imported itself. */
static void take_names(spec *s, spec *module, place where)
{
    if (map_get(&s->has_taken, (uintptr_t)module) != MAP_NONE)
        return;
    map_put(s->pool, &s->has_taken, (uintptr_t)module, 0);
    vec_each (made, &module->imports)
        take_names(s, made->module, where);
    vec_each (given, &module->meanings)
        if (given->where.file == module->file)
            take_meaning(s, given, where);
}

static const char *read_path(spec *s)
{
    const lexeme *written = lexer_take(&s->in);
    text path = text_in(s->pool);
    for (uint32_t i = 0; i < written->char_count; i++) {
        if (written->chars[i] < ' ')
            spec_fail(s, written->where,
                      "a path cannot hold a control character; write '/' between folders");
        text_add_utf8(&path, written->chars[i]);
    }
    if (path.length == 0)
        spec_fail(s, written->where, "the path is empty");
    return text_string(&path);
}

bool spec_read_import(spec *s)
{
    const lexeme *next = lexer_peek(&s->in, 1);
    if (!lexeme_is(s->in.at, "import") || lexeme_is(next, ":") || lexeme_is(next, ",") ||
        lexeme_is(next, "?"))
        return false;
    lexer_take(&s->in);
    if (lexer_accept(&s->in, "standard")) {
        s->sees_standard = true;
        return true;
    }
    if (next->kind != LEXEME_STRING)
        lexer_expected(&s->in, "'standard', or a path in quotes such as \"money.sonde\"");
    const char *path = read_path(s);
    spec *module = module_at(s, s->file, path, next->where);
    vec_push(s->pool, &s->imports, (named_module){path, module});
    take_names(s, module, next->where);
    return true;
}
