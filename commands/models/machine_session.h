/* What the commands on machines share. */
#ifndef SONDE_COMMANDS_MODELS_MACHINE_SESSION_H
#define SONDE_COMMANDS_MODELS_MACHINE_SESSION_H

#include "commands/extremes.h"
#include "commands/models/machine.h"
#include "formats/machines/reader.h"
#include "formats/machines/suite_file.h"
#include "mbt/machines/replay.h"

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

/* Whether the first operand is a Lustre model. Rejects the flags that are for the other kind. */
bool session_is_lustre(session *s);

machine_file *session_machines(session *s);

/* The second operand. */
suite session_suite(session *s, const transition_system *sys);
bool is_empty_log(const test *t);

/* Says why and gives a status other than STATUS_DONE if there is nothing to check, because the
 * model has no run or the suite is empty. The suite may be null. */
exit_status note_if_vacuous(session *s, const transition_system *sys, const suite *tests);

/* Of the tests so far and one more: a failure outweighs an open verdict. */
exit_status status_with_verdict(exit_status so_far, verdict v);

/* From --cover, --epsilon, --unspecified and --purpose. `always` has further criteria, a bit for
 * each. */
goal_set *session_goals(session *s, machine_file *file, unsigned always);

/* Says where a replayed test failed or was left open, and what the model allows there. */
void note_verdict(session *s, replay *r, const test *t, verdict v);

/* The outputs that the model can give in a layer, or null if there are none. */
const char *describe_outputs(describer *words, tracker *t, const layer *l);

/* Lists the goals that are not covered or, with --goals, all. `labels` is by `goal_status`. */
void note_each_goal(session *s, const goal_set *goals, const char *const *labels);

static inline const char *plural_ending(uint64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
