/* Texts that import files, through the caller's loader. */
#include "tests/api/support.h"

#define ORDER "import \"../count.sonde\"  xs: list(1..2) of Count  goal odd: xs == [3, 2]"

typedef struct {
    const char *count; /* the text of rules/count.sonde */
    int calls;
} shelf;

static int load(void *user, const char *path, const char **bytes, size_t *length)
{
    shelf *files = user;
    files->calls++;
    if (strcmp(path, "rules/count.sonde") != 0) {
        *bytes = "not on the shelf";
        return 0;
    }
    *bytes = files->count;
    *length = strlen(files->count);
    return 1;
}

static void offer(sonde *s, shelf *files)
{
    assert_ok(sonde_set_loader(s, load, files, "rules/shop/order.sonde"));
}

static void only_the_standard_module_needs_no_loader(void **state)
{
    sonde *s = *state;
    assert_int_equal(sonde_parse(s, ORDER), SONDE_ERROR);
    assert_error(s, "unless it is given a loader");
    assert_ok(sonde_parse(s, "import standard  id: Uuid"));
}

static void a_text_keeps_its_files_and_goals_in_a_copy(void **state)
{
    shelf files = {"type Count = int in 1..5", 0};
    offer(*state, &files);
    assert_ok(sonde_parse(*state, ORDER));
    files.count = "changed";
    sonde *copy = sonde_copy(*state);
    sonde_reset(*state);
    assert_sat(sonde_prepare(copy, SONDE_BOUNDARY));
    int met = 0;
    while (sonde_next(copy) == SONDE_SAT)
        met += strstr(sonde_get_reasons(copy), "odd") != NULL;
    assert_int_equal(met, 1);
    assert_sat(sonde_prepare(copy, SONDE_INVALID));
    assert_int_equal(files.calls, 1);
    sonde_free(copy);
}

static void each_text_asks_afresh(void **state)
{
    sonde *s = *state;
    shelf files = {"const most = 5", 0};
    offer(s, &files);
    assert_ok(sonde_parse(s, "import \"../count.sonde\"  x: int in 0..most"));
    files.count = "const most = 7";
    assert_ok(sonde_parse(s, "import \"../count.sonde\"  y: int in 0..most"));
    assert_ok(sonde_run(s, "max", NULL, NULL, NULL));
    const char *line;
    assert_ok(sonde_next_line(s, &line, NULL));
    assert_string_equal(line, "{\"x\":5,\"y\":7}");
}

static void commands_and_machines_import_too(void **state)
{
    sonde *s = *state;
    shelf files = {"type Count = int in 1..5\n"
                   "machine M { input add(n: Count) initial a  go: a -> a on add(n) }",
                   0};
    offer(s, &files);
    assert_ok(sonde_run(s, "max", ORDER, NULL, NULL));
    assert_ok(sonde_machine_load(s, "import \"../count.sonde\"", NULL));
    const char *line;
    assert_ok(sonde_next_line(s, &line, NULL));
    assert_string_equal(line, "{\"xs\":[5,5]}");
    assert_ok(sonde_machine_step(s, "add", "{\"n\": 5}"));
}

static void an_error_names_its_file(void **state)
{
    sonde *s = *state;
    shelf files = {"\ntype Count = itn", 0};
    offer(s, &files);
    assert_int_equal(sonde_parse(s, ORDER), SONDE_ERROR);
    assert_error(s, "line 2 column 14 of rules/count.sonde: unknown type");
    assert_string_equal(sonde_error_file(s), "rules/count.sonde");
    assert_int_equal(sonde_parse(s, "import \"/a/./b\""), SONDE_ERROR);
    assert_error(s, "line 1 column 8: cannot read /a/b: not on the shelf");
    assert_null(sonde_error_file(s));
}

static void a_schema_takes_its_pointer_and_its_folder_from_the_path(void **state)
{
    sonde *s = *state;
    shelf files = {"{\"const\": [7]}", 0};
    assert_ok(sonde_set_loader(s, load, &files, "rules/shop/api.json#/$defs/a"));
    assert_ok(sonde_run(s, "sample", "{\"$defs\": {\"a\": {\"$ref\": \"../count.sonde\"}}}", NULL,
                        (const char *[]){"n=1", NULL}));
    const char *line;
    assert_ok(sonde_next_line(s, &line, NULL));
    assert_string_equal(line, "[7]");
    assert_int_equal(sonde_next_line(s, &line, NULL), SONDE_END);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        context_test(only_the_standard_module_needs_no_loader),
        context_test(a_text_keeps_its_files_and_goals_in_a_copy),
        context_test(each_text_asks_afresh),
        context_test(commands_and_machines_import_too),
        context_test(an_error_names_its_file),
        context_test(a_schema_takes_its_pointer_and_its_folder_from_the_path),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
