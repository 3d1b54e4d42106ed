/* The commands that are one query each: `min`, `max`, `boundary`, `invalid` and `enumerate`. */
#include "commands/rows.h"

static exit_status run_extremes(session *s, question asked)
{
    query_request request = session_request(s, asked);
    request.priority = (priority)flag_choice(s, "--priority", PRIORITY_LEX);
    return print_answer(s, request);
}

static exit_status run_min(session *s)
{
    return run_extremes(s, ASK_MIN);
}

static exit_status run_max(session *s)
{
    return run_extremes(s, ASK_MAX);
}

static const flag extremes_flags[] = {
    {"--priority", "lex|box|pareto",
     "variables in turn (default), a row for each variable, or every row that none beats"},
    EPSILON_FLAG,
    {NULL, NULL, NULL},
};

const command min_command = {
    .name = "min",
    .operands = "FILE",
    .summary = "the least row, variables taken in order of declaration",
    .example = "sonde min examples/subscription.sonde --vars price,end",
    .shared_flags = TAKES_VARS | TAKES_RANGE | TAKES_MAX_LENGTH | TAKES_SCHEMA,
    .flags = extremes_flags,
    .run = run_min,
};

const command max_command = {
    .name = "max",
    .operands = "FILE",
    .summary = "the greatest row, variables taken in order of declaration",
    .example = "sonde max examples/sum.smt2 --priority box",
    .shared_flags = TAKES_VARS | TAKES_RANGE | TAKES_MAX_LENGTH | TAKES_SCHEMA,
    .flags = extremes_flags,
    .run = run_max,
};

static exit_status run_boundary(session *s)
{
    return print_answer(s, session_request(s, ASK_BOUNDARY));
}

static const flag edge_flags[] = {EPSILON_FLAG, {NULL, NULL, NULL}};

const command boundary_command = {
    .name = "boundary",
    .operands = "FILE",
    .summary = "a few valid rows that together touch every edge",
    .example = "sonde boundary examples/subscription.sonde",
    .shared_flags = TAKES_RANGE | TAKES_MAX_LENGTH | TAKES_ALPHABET | TAKES_SCHEMA,
    .flags = edge_flags,
    .run = run_boundary,
};

static exit_status run_invalid(session *s)
{
    s->spare_elements = SPARE_ELEMENTS_FOR_INVALID;
    return print_answer(s, session_request(s, ASK_INVALID));
}

const command invalid_command = {
    .name = "invalid",
    .operands = "FILE",
    .summary = "rows that break exactly one constraint, as narrowly as possible",
    .example = "sonde invalid examples/subscription.sonde",
    .shared_flags = TAKES_MAX_LENGTH | TAKES_ALPHABET | TAKES_SCHEMA,
    .flags = edge_flags,
    .run = run_invalid,
};

static exit_status run_enumerate(session *s)
{
    query_request request = session_request(s, ASK_EVERY);
    request.count = flag_count(s, "-n", 0, ALL_ROWS, ALL_ROWS);
    row_printer *p = printer_new(s, request);
    printer_start(p, print_values);
    if (!flag_given(s, "--count"))
        return STATUS_UNFINISHED;
    num_write(&s->out, query_count(p->query));
    text_add_char(&s->out, '\n');
    output_ready(s);
    return printer_finish(p);
}

static const flag enumerate_flags[] = {
    {"--count", NULL, "print only how many solutions there are"},
    {"-n", "ROWS", "stop after this many; needed if there are infinitely many"},
    {NULL, NULL, NULL},
};

const command enumerate_command = {
    .name = "enumerate",
    .operands = "FILE",
    .summary = "every solution once",
    .example = "sonde enumerate -e 'x: int in 0..9  y: int in 0..9  require x * y == 12'",
    .shared_flags = TAKES_VARS | TAKES_RANGE | TAKES_MAX_LENGTH | TAKES_SCHEMA,
    .flags = enumerate_flags,
    .run = run_enumerate,
    .resume = print_next_row,
};
