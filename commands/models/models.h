/* What the commands on models share. Each of them takes a machine or a Lustre model. */
#ifndef SONDE_COMMANDS_MODELS_MODELS_H
#define SONDE_COMMANDS_MODELS_MODELS_H

#include "commands/command.h"
#include "formats/machines/reader.h"
#include "formats/suites/dataflow.h"
#include "formats/suites/machine.h"
#include "mbt/report.h"

#define COVER_FLAG                                                                                 \
    {                                                                                              \
        "--cover", "CRITERIA",                                                                     \
            "states, transitions (default), pairs, mcdc or boundary, joined by commas; for "       \
            "Lustre: branch, decision, condition, mcdc or observable-mcdc"                         \
    }
#define MAIN_FLAG                                                                                  \
    {                                                                                              \
        "--main", "NAME", "the system, machine or Lustre node to use; by default the last"         \
    }
#define ORACLE_FLAG                                                                                \
    {                                                                                              \
        "--oracle", "outputs|all", "Lustre: the variables that a test observes"                    \
    }

/* ---- models.c: for both kinds ---- */

/* Whether the first operand is a Lustre model. Rejects the flags that are for the other kind. */
bool session_is_lustre(session *s);

/* The position of a flag's word among the names, which end with a null. If it is none of them, the
 * message starts with `rule`, such as "for a machine, --cover takes". */
uint32_t choose_word(session *s, const char *rule, const char *word, const char *const *names);

/* The second operand. Closing it tells what was passed over or is missing, and frees it. */
suite_file *open_suite(session *s);
void close_suite(session *s, suite_file *f);

/* Writes the header. The columns end with a null. */
sheet *start_table(session *s, const char *const *columns);

/* Counts apart the faults that no expected output can expose. */
void note_fault_proofs(session *s, fault_score score);

/* Keeps the figures of the summary for the library's callers. */
void note_suite_totals(session *s, const suite_summary *sum);

exit_status status_of_verdict(suite_verdict v);

/* ---- tests.c: what the flags of `tests` ask for, but for the seed and the oracle ---- */

suite_request session_suite_request(session *s);
flow_request session_flow_request(session *s);

/* ---- machine.c ---- */

machine_file *session_machines(session *s);
suite session_machine_suite(session *s, const transition_system *sys);

/* From --cover, --epsilon, --unspecified and --purpose. `always` has further criteria, a bit for
 * each. */
goal_set *session_goals(session *s, machine_file *file, unsigned always);

/* Says why and does not pass if there is nothing to check, because the model has no run or the
 * suite is empty. The suite may be null. */
suite_verdict note_if_vacuous(session *s, const transition_system *sys, const suite *tests);

/* Replays each test, and says where one fails or is left open. Unless `goals` is null, it marks
 * those that are covered, and a log must end where it may. `show`, if not null, sees each replay
 * first. */
typedef void (*replay_visitor)(void *context, replay *r, const test *t, verdict v);
suite_verdict replay_machine_suite(session *s, const suite *tests, goal_set *goals,
                                   replay_visitor show, void *context);

/* The outputs that the model can give in a layer, or null if there are none. */
const char *describe_outputs(describer *words, tracker *t, const layer *l);

/* Lists the goals that are not covered or, with --goals, all. `labels` is by `goal_status`. */
void note_machine_goals(session *s, const goal_set *goals, const char *const *labels);

/* ---- lustre.c ---- */

typedef struct {
    netlist *netlist;
    flow_oracle oracle;
    problem columns; /* see `flow_columns` */
} lustre_model;

lustre_model *session_lustre(session *s);
given_suite session_lustre_suite(session *s, const lustre_model *m);

/* --cover, or else the criterion of this name, or else MC/DC. */
flow_criterion session_criterion(session *s, const char *otherwise);
const char *criterion_name(flow_criterion c);

/* Names the first step of the current test that the model does not allow, or else returns true. */
bool check_lustre_test(session *s, const lustre_model *m, const flow_replay *r,
                       const given_test *given);

void end_lustre_suite(session *s, const flow_suite_writer *w);

/* With --goals, lists them all. `labels` is by `goal_status`. */
void note_lustre_goals(session *s, const netlist *c, const flow_goal_vec *goals,
                       const char *const *labels);

static inline const char *plural_ending(uint64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
