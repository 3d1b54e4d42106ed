/* The top level of a file. Its definitions are read first, and its sections only located; then the
 * chosen system is built from its machines, and the purposes are read against it.
 */
#include "formats/machines/parser.h"

#include "formats/sonde/modules.h"

const char *qualified_name(spec *s, const char *owner, const char *name)
{
    text joined = text_in(s->pool);
    text_format(&joined, "%s.%s", owner, name);
    const char *kept = arena_string(&s->memory, joined.bytes, joined.length);
    text_free(&joined);
    return kept;
}

void parser_warn(machine_parser *p, place where, const char *message)
{
    vec_each (earlier, &p->file->warnings)
        if (earlier->where.line == where.line && earlier->where.column == where.column &&
            earlier->where.file == where.file)
            return;
    env_charge(p->spec->env, p->file->warnings.count);
    vec_push(p->sys->pool, &p->file->warnings, (machine_warning){where, message});
}

typedef enum { SECTION_MACHINE, SECTION_SYSTEM, SECTION_PURPOSE } section_kind;

typedef struct {
    section_kind kind;
    const lexeme *name, *end;
    spec *home;                  /* of its file */
    bool is_read;                /* the chosen system has it, or an instance of it */
    vec(machine_instance) parts; /* of a system */
} section;

/* Machines and systems share their names; purposes have their own. The last two are sets: of the
 * instances in any system, and of the parts of the chosen one. */
enum { PART_NAMES, PURPOSE_NAMES, INSTANCE_NAMES, CHOSEN_NAMES };

typedef struct {
    spec *spec;
    vec(section) sections;
    name_table names;
} outline;

static bool has_name(const outline *o, uint32_t owner, const char *name)
{
    return name_find(&o->names, owner, name) != NO_INDEX;
}

static void locate_section(outline *o, spec *home, section_kind kind)
{
    lexer *in = &home->in;
    const lexeme *name = lexer_expect_name(in, "a name");
    uint32_t owner = kind == SECTION_PURPOSE ? PURPOSE_NAMES : PART_NAMES;
    uint32_t earlier = name_find(&o->names, owner, name->text);
    if (earlier != NO_INDEX)
        spec_fail(o->spec, name->where, "'%s' is already defined on %s", name->text,
                  spec_line_words(home, o->sections.items[earlier].name->where, name->where));
    section found = {kind, name, .home = home};
    if (kind == SECTION_SYSTEM) {
        lexer_expect(in, "=");
        do {
            machine_instance part = parse_instance(home);
            vec_push(o->spec->pool, &found.parts, part);
            if (part.name != part.of && !has_name(o, INSTANCE_NAMES, part.name->text))
                name_add(o->spec->pool, &o->names, INSTANCE_NAMES, part.name->text, 0);
        } while (lexer_accept(in, "|"));
    } else {
        if (kind == SECTION_MACHINE)
            spec_skip_parentheses(home);
        spec_skip_braces(home, name);
    }
    found.end = in->at;
    name_add(o->spec->pool, &o->names, owner, name->text, o->sections.count);
    vec_push(o->spec->pool, &o->sections, found);
}

static void locate_sections(outline *o)
{
    lexer *in = &o->spec->in;
    while (in->at->kind != LEXEME_END) {
        if (lexeme_is(lexer_peek(in, 1), ":") || lexeme_is(in->at, "require"))
            spec_fail(o->spec, in->at->where,
                      "expected a machine; data like this is for commands such as 'sonde sample'");
        if (lexer_accept(in, "machine"))
            locate_section(o, o->spec, SECTION_MACHINE);
        else if (lexer_accept(in, "system"))
            locate_section(o, o->spec, SECTION_SYSTEM);
        else if (lexer_accept(in, "purpose"))
            locate_section(o, o->spec, SECTION_PURPOSE);
        else if (!lexer_accept(in, ";") && !spec_read_import(o->spec) &&
                 !spec_read_definition(o->spec))
            lexer_expected(in,
                           "'machine', 'system', 'purpose', 'enum', 'record', 'type' or 'const'");
    }
}

static void locate_imported_sections(outline *o)
{
    vec_each (imported, &o->spec->modules) {
        spec *home = imported->module;
        vec_each (word, &home->sections) {
            home->in.at = *word + 1;
            locate_section(o, home, lexeme_is(*word, "system") ? SECTION_SYSTEM : SECTION_MACHINE);
        }
        home->sections.count = 0; /* it may be listed under a second name */
    }
}

static section *find_part(outline *o, const char *name, place where)
{
    uint32_t index = name_find(&o->names, PART_NAMES, name);
    if (index != NO_INDEX)
        return &o->sections.items[index];
    spec_fail(o->spec, where, "there is no machine or system '%s'%s", name,
              name_hint(&o->names, PART_NAMES, name, &o->spec->memory));
}

/* Imported ones count only if the file has no machine or system of its own. */
static section *default_part(outline *o)
{
    section *last[SECTION_PURPOSE + 1] = {0};
    uint32_t machine_count = 0;
    bool has_own = false;
    vec_each (b, &o->sections) {
        has_own |= b->home == o->spec && b->kind != SECTION_PURPOSE;
        if (has_own && b->home != o->spec)
            break;
        last[b->kind] = b;
        machine_count += b->kind == SECTION_MACHINE;
    }
    if (last[SECTION_SYSTEM])
        return last[SECTION_SYSTEM];
    if (!last[SECTION_MACHINE])
        spec_fail(o->spec, o->spec->in.at->where, "the file has no machine");
    if (machine_count > 1)
        spec_fail(o->spec, last[SECTION_MACHINE]->name->where,
                  "the file has several machines; join them with 'system S = A | B', or name the "
                  "one to use");
    return last[SECTION_MACHINE];
}

static machine_parser open_parser(spec *s, const char *name)
{
    machine_file *file = pool_make(s->pool, machine_file);
    file->system = system_in(s->pool, s->terms);
    file->system.name = name;
    return (machine_parser){s,
                            &s->in,
                            file,
                            &file->system,
                            .walk = walker_in(s->pool, s->terms),
                            .constants = model_new(s->pool, s->terms)};
}

/* It sees the names of its own file. */
static void read_machine(machine_parser *p, const section *b, machine_instance *instance)
{
    spec *main = p->spec;
    p->spec = b->home;
    p->in = &b->home->in;
    p->in->at = b->name;
    parse_machine(p, instance);
    p->spec = main;
    p->in = &main->in;
}

static machine_instance plain_instance(const section *b)
{
    return (machine_instance){b->name, b->name, .home = b->home};
}

/* Reads the machines of a part, from left to right. A system may be part of a later one. */
static void read_parts(outline *o, machine_parser *p, const section *whole)
{
    vec(machine_instance) waiting = {0};
    vec_push(o->spec->pool, &waiting, plain_instance(whole));
    while (waiting.count > 0) {
        machine_instance part = vec_pop(&waiting);
        const lexeme *name = part.name;
        section *b = find_part(o, part.of->text, part.of->where);
        bool is_machine = b->kind == SECTION_MACHINE;
        if (has_name(o, CHOSEN_NAMES, name->text))
            spec_fail(o->spec, name->where, "'%s' is in the system twice%s", name->text,
                      is_machine ? "; give each instance its own name, as in 'a: M | b: M'" : "");
        if (!is_machine && (name != part.of || part.argument_count > 0))
            spec_fail(o->spec, part.of->where, "'%s' is a system; only a machine has instances",
                      part.of->text);
        const meaning *taken = name != part.of ? spec_find(o->spec, name->text) : NULL;
        if (taken && taken->kind != MEANING_LABEL)
            spec_fail(o->spec, name->where, "'%s' is already declared on %s", name->text,
                      spec_line_words(o->spec, taken->where, name->where));
        name_add(o->spec->pool, &o->names, CHOSEN_NAMES, name->text, 0);
        b->is_read = true;
        if (is_machine)
            read_machine(p, b, &part);
        for (uint32_t i = b->parts.count; i-- > 0;)
            vec_push(o->spec->pool, &waiting, b->parts.items[i]);
    }
}

/* A purpose that names a machine or instance outside the system is meant for another. */
static bool fits_system(const outline *o, const section *wanted, bool has_all_machines)
{
    bool names_a_machine = false;
    for (const lexeme *t = wanted->name + 1; t != wanted->end; t++) {
        bool is_owner = lexeme_is(t + 1, ".");
        bool is_part = has_name(o, PART_NAMES, t->text) ||
                       (is_owner && !lexeme_is(t - 1, ".") && has_name(o, INSTANCE_NAMES, t->text));
        if (is_part && is_owner && !has_name(o, CHOSEN_NAMES, t->text))
            return false;
        names_a_machine |= is_part;
    }
    return names_a_machine || has_all_machines;
}

typedef struct {
    outline outline;
    const char *name;
    machine_file *result;
} machine_reading;

static void read_file(void *argument)
{
    machine_reading *job = argument;
    outline *o = &job->outline;
    locate_sections(o);
    locate_imported_sections(o);
    const section *whole = job->name ? find_part(o, job->name, (place){0}) : default_part(o);
    machine_parser chosen = open_parser(o->spec, whole->name->text);
    read_parts(o, &chosen, whole);
    system_compose(chosen.sys);

    bool has_all_machines = true;
    vec_each (b, &o->sections) {
        if (b->kind == SECTION_MACHINE && !b->is_read) {
            has_all_machines &= b->home != o->spec;
            if (machine_needs_arguments(b->name))
                continue;
            machine_parser only_checked = open_parser(o->spec, b->name->text);
            machine_instance alone = plain_instance(b);
            read_machine(&only_checked, b, &alone);
        }
    }
    bind_state_names(&chosen);
    vec_each (b, &o->sections) {
        if (b->kind == SECTION_PURPOSE && fits_system(o, b, has_all_machines)) {
            o->spec->in.at = b->name;
            parse_purpose(&chosen);
        }
    }
    job->result = chosen.file;
}

machine_file *machine_file_read(pool *p, term_store *ts, const char *bytes, size_t length,
                                const char *name)
{
    machine_reading job = {.outline = {.spec = spec_new(p, ts, bytes, length)}, .name = name};
    env_locate(p->env, read_file, &job, &job.outline.spec->builder->latest);
    return job.result;
}

const purpose *machine_file_purpose(const machine_file *file, const char *name)
{
    spelling guess = {.word = name};
    vec_each (p, &file->purposes) {
        if (strcmp(p->name, name) == 0)
            return p;
        spelling_consider(&guess, p->name);
    }
    arena hint = arena_in(file->system.pool);
    env_fail(file->system.pool->env, FAILURE_INPUT, "%s has no purpose '%s'%s", file->system.name,
             name, spelling_hint(&guess, &hint));
}
