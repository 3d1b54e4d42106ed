/* Finds a command's form for schemas, and reads the schema. */
#include "commands/schemas/forms.h"

#include "base/files.h"
#include "commands/host.h"
#include "formats/schema/read.h"

#define X(name) extern const schema_form name##_for_schemas;
#include "commands/schemas/forms.def"
#undef X

static const schema_form *const forms[] = {
#define X(name) &name##_for_schemas,
#include "commands/schemas/forms.def"
#undef X
    NULL,
};

static bool lists_word(const char *list, const char *word)
{
    for (size_t length; *list; list += length + (list[length] == ' ')) {
        length = strcspn(list, " ");
        if (length == strlen(word) && memcmp(list, word, length) == 0)
            return true;
    }
    return false;
}

static _Noreturn void refuse_command(session *s)
{
    text known = text_in(s->pool);
    for (const schema_form *const *f = forms; *f; f++)
        text_format(&known, "%s%s", f == forms ? "" : f[1] ? ", " : " and ", (*f)->command);
    env_fail(s->env, FAILURE_INPUT, "'%s' does not take a JSON Schema; these do: %s",
             s->command->name, text_string(&known));
}

/* A name with a known ending settles it, so a wrong flag is then refused before any reading. */
static bool operand_is_schema(session *s)
{
    language of;
    if (!s->operands[0])
        return false;
    if (!language_of_name(s->operands[0]->file_name, &of))
        of = session_language(s);
    return of == LANGUAGE_SCHEMA;
}

/* A file of rows or tests starts like a schema. */
static void refuse_swapped_operands(session *s)
{
    language of;
    const char *second = s->operand_count > 1 && s->operands[1] ? s->operands[1]->file_name : NULL;
    if (language_of_name(second, &of) && of != LANGUAGE_SCHEMA)
        env_fail(s->env, FAILURE_INPUT, "'%s' takes %s, so %s must come first", s->command->name,
                 s->command->operands, second);
}

const schema_form *schema_form_of(session *s)
{
    if (!operand_is_schema(s)) {
        vec_each (given, &s->given)
            if (flag_is_for_schemas(given->flag))
                env_fail(s->env, FAILURE_INPUT, "%s is only for a JSON Schema", given->flag->name);
        return NULL;
    }
    refuse_swapped_operands(s);
    const schema_form *const *found = forms;
    while (*found && strcmp((*found)->command, s->command->name) != 0)
        found++;
    if (!*found)
        refuse_command(s);
    vec_each (given, &s->given) {
        const flag *f = given->flag;
        bool is_for_reading = flag_is_for_schemas(f) && strcmp(f->name, "--rules") != 0;
        if (!flag_is_common(f) && !is_for_reading && !lists_word((*found)->flags, f->name))
            env_fail(s->env, FAILURE_INPUT, "'%s' does not take %s with a JSON Schema",
                     s->command->name, f->name);
    }
    return *found;
}

static schema_options options_from_flags(session *s)
{
    const char *pointer = flag_text(s, "--pointer");
    const char *fragment = s->operands[0]->fragment;
    if (pointer && fragment)
        env_fail(s->env, FAILURE_INPUT, "give the pointer after a # or after --pointer, not both");
    schema_options how = {.fragment = pointer ? pointer + (*pointer == '#') : fragment,
                          .asserts_formats = flag_given(s, "--assert-formats")};
    if (flag_given(s, "--draft"))
        how.draft = (schema_draft)(DRAFT_4 + flag_choice(s, "--draft", 0));
    if (flag_given(s, "--message"))
        how.message = (schema_message)(MESSAGE_REQUEST + flag_choice(s, "--message", 0));
    return how;
}

const json_schema *session_schema(session *s)
{
    enum { WARNINGS_QUOTED = 20 };
    schema_options how = options_from_flags(s);
    const source *file = session_read(s, 0);
    schema_warnings warnings = {0};
    const json_schema *schema =
        schema_read(s->pool, s->terms, file->bytes, file->length, how, &warnings);
    for (uint32_t i = 0; i < warnings.count; i++) {
        const schema_warning *w = &warnings.items[i];
        if (i < WARNINGS_QUOTED)
            note_at(s, w->where, "warning: %s", w->message);
        else
            note(s, "%s:%u: warning: %s", w->where.file ? w->where.file->name : file->name,
                 w->where.line, w->message);
    }
    return schema;
}
