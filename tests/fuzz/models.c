/* Inputs that are machines or Lustre models, and files of rows or tests for fixed models. */
#include "tests/fuzz/command.h"

/* ---- Models ---- */

/* A suite that sonde made is right by its model. */
static void replay_suite(trial *t, const memory_file *model_file, outcome made, const char *flags)
{
    t->answered = made.status == STATUS_DONE;
    if (made.out.length == 0 || strstr(made.notes, "tests: 0,"))
        return;
    memory_file suite_file = {"suite", made.out};
    outcome o = try_command(t, model_file, &suite_file, "simulate %s", flags);
    /* Under a tiny limit on work, the generator may have failed to prove that nothing can fire. */
    bool is_vacuous = strstr(o.notes, "no transition can fire") != NULL;
    trial_expect(t, o.status == STATUS_DONE || o.status == STATUS_UNDECIDED || is_vacuous,
                 "the model allows its own suite");
    if (rng_below(&t->random, 4) == 0)
        try_command(t, model_file, &suite_file, "mutate --seed 1");
}

void fuzz_machines(trial *t)
{
    memory_file model_file = {"input.sonde", t->input};
    if (rng_below(&t->random, 16) == 0) {
        t->answered = try_command(t, &model_file, NULL, "draw").status == STATUS_DONE;
        return;
    }
    if (rng_below(&t->random, 16) == 0)
        try_command(t, &model_file, NULL, "tune --max-steps 9");
    const char *goals = trial_pick(t, "|--cover states|--cover pairs|--cover mcdc|--cover boundary|"
                                      "--unspecified|--purpose p");
    const char *path = trial_pick(t, "||--strategy shortest|--strategy random|--tour|--depth 3|"
                                     "--max-steps 5|--option sweep-visits=1 --option goal-visits=1|"
                                     "--faults --depth 6 --option search-visits=2000");
    const char *values = trial_pick(t, "||--values min|--values max|--values boundary|--repeat 2");
    outcome made = try_command(t, &model_file, NULL, "tests --seed 1 --goals %s %s %s --format %s",
                               goals, path, values, trial_pick(t, "jsonl|csv"));
    replay_suite(t, &model_file, made, goals);
}

void fuzz_lustre(trial *t)
{
    memory_file model_file = {"input.lus", t->input};
    text flags = text_in(t->pool);
    text_format(&flags, "--oracle %s", trial_pick(t, "outputs|all"));
    text_format(&flags, " --cover %s",
                trial_pick(t, "branch|decision|condition|mcdc|observable-mcdc"));
    if (rng_below(&t->random, 16) == 0)
        try_command(t, &model_file, NULL, "tune --depth 2 --option lustre.patience=1");
    /* With its usual patience, random simulation would use up the work before the solver starts. */
    const char *search =
        trial_pick(t, "--depth 2|--depth 4|--depth 3 --max-steps 6|--depth 2 --faults");
    const char *values = trial_pick(t, "||--values min|--values max|--values boundary");
    outcome made = try_command(
        t, &model_file, NULL,
        "tests --seed 1 --goals %s %s %s --format %s --option lustre.patience=1 "
        "--option lustre.mutant-patience=1 --option lustre.mutants=8 %s",
        text_string(&flags), search, values, trial_pick(t, "jsonl|csv"),
        trial_pick(t, "|--option lustre.simulation-work=0 --option lustre.hunt-work=0"));
    replay_suite(t, &model_file, made, text_string(&flags));
}

/* ---- Rows and suites ---- */

static const struct {
    const char *path, *commands;
    bool prints_its_input; /* so that what it prints can be read again */
} fixed_models[] = {
    {"tests/fuzz/models/scalars.sonde",
     "check --all|check --all --dates dmy|check --all --dates mdy --lines", true},
    {"tests/fuzz/models/nested.sonde", "check --all", true},
    {"tests/fuzz/models/sorts.smt2", "check --all", true},
    {"tests/fuzz/models/machine.sonde",
     "simulate|simulate --cover mcdc,pairs,boundary|simulate --purpose p|mutate", false},
    {"tests/fuzz/models/node.lus", "simulate|simulate --oracle all|mutate --seed 1 --mutants 9",
     false},
    {"tests/fuzz/models/nested.sonde",
     "fill --seed 1|fill --seed 1 -n 0..2 --mode even|fill --seed 1 --unique-by size.w", false},
};

/* The first byte picks the model, and the rest is the file. */
static void read_records(trial *t, const char *name, const char *other_format)
{
    if (t->input.length == 0)
        return;
    size_t index =
        (unsigned char)(t->input.bytes[0] - '0') % (sizeof fixed_models / sizeof *fixed_models);
    const char *path = fixed_models[index].path;
    memory_file model_file = {strrchr(path, '/') + 1, read_whole_file(t->pool, path)};
    memory_file records = {name, {t->input.bytes + 1, t->input.length - 1}};
    if (rng_below(&t->random, 16) == 0)
        expect_same_in_any_window(t, records.contents);
    const char *asked = trial_pick(t, fixed_models[index].commands);
    const char *format =
        rng_flip(&t->random) ? other_format : trial_pick(t, "table|csv-excel|smt2");
    outcome o = try_command(t, &model_file, &records, "%s --format %s", asked, format);
    t->answered = o.status == STATUS_DONE || o.status == STATUS_NO_SOLUTION;
    if (o.status != STATUS_DONE || format != other_format || !fixed_models[index].prints_its_input)
        return;
    records.contents = o.out;
    o = try_command(t, &model_file, &records, "check");
    trial_expect(t, o.status == STATUS_DONE || o.status == STATUS_UNDECIDED,
                 "good rows are still good in the other format");
}

void fuzz_csv(trial *t)
{
    read_records(t, "input.csv", "jsonl");
}

void fuzz_jsonl(trial *t)
{
    read_records(t, "input.jsonl", "csv");
}
