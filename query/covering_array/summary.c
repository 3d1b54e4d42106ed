#include "query/covering_array/summary.h"

#include <inttypes.h>

enum { MAX_LISTED = 10 };

const char *combinations_noun(uint32_t strength, uint64_t count)
{
    static const char *const nouns[][2] = {{"value", "values"},
                                           {"pair", "pairs"},
                                           {"triple", "triples"},
                                           {"combination", "combinations"}};
    return nouns[strength > 3 ? 3 : strength - 1][count != 1];
}

void covering_write_strength(text *out, uint32_t strength, uint32_t asked)
{
    if (strength > 0 && strength < asked)
        text_format(out, "only %u %s part, so the strength is %u\n", strength,
                    strength == 1 ? "column takes" : "columns take", strength);
}

static void write_uncovered(text *out, covering_tally tally)
{
    if (tally.infeasible > 0)
        text_format(out, "; %" PRIu64 " proved infeasible", tally.infeasible);
    if (tally.undecided > 0)
        text_format(out, "; %" PRIu64 " not decided", tally.undecided);
    if (tally.open > 0)
        text_format(out, "; %" PRIu64 " not tried", tally.open);
}

/* The lower bound counts the user's rows, with whatever was drawn for them. */
static void write_bound(const covering_summary *s, uint64_t least, text *out)
{
    const char *given = s->given_count > 0 ? " with them" : "";
    if (s->has_drawn_levels)
        given = " with them as completed";
    if (s->row_count <= least)
        text_format(out, "; no suite%s has fewer rows", given);
    else
        text_format(out, "; at least %" PRIu64 " %s needed%s", least,
                    least == 1 ? "row is" : "rows are", given);
}

void covering_write_summary(text *out, const covering_summary *s)
{
    covering_tally tally = s->tally;
    bool is_whole = tally.undecided + tally.open == 0;
    text_format(out, "%u %s", s->row_count, s->row_count == 1 ? "row" : "rows");
    if (s->given_count > 0)
        text_format(out, ", %u of them given,", s->given_count);
    text_format(out, " %s %s%" PRIu64 " %s%s", s->row_count == 1 ? "covers" : "cover",
                is_whole && tally.covered > 1 ? "all " : "", tally.covered,
                is_whole ? "feasible " : "", combinations_noun(s->strength, tally.covered));
    write_uncovered(out, tally);
    if (is_whole)
        write_bound(s, tally.least_rows, out);
    text_add_char(out, '\n');
    if (!is_whole)
        text_format(out, "%s: the rows may lack up to %" PRIu64 " %s\n", s->reason,
                    tally.undecided + tally.open,
                    combinations_noun(s->strength, tally.undecided + tally.open));
    else if (limits_reached(out->pool->env))
        text_format(out, "%s: the suite is whole, but the search for %s was cut short\n", s->reason,
                    s->is_cut_short ? "fewer rows" : "varied values");
}

typedef struct {
    uint32_t strength;
    level_writer write_level;
    void *user;
    text *out;
    const char *label;
    uint32_t count;
} missed_list;

static bool write_missed(void *user, const uint32_t *factors, const uint32_t *levels)
{
    missed_list *list = user;
    for (uint32_t i = 0; i < list->strength; i++) {
        text_add(list->out, i == 0 ? list->label : ", ");
        list->write_level(list->user, list->out, factors[i], levels[i]);
    }
    text_add_char(list->out, '\n');
    return ++list->count < MAX_LISTED;
}

void covering_write_undecided(text *out, const covering_summary *s, covering *engine,
                              level_writer write_level, void *user)
{
    missed_list list = {s->strength, write_level, user, out, .label = "not decided: "};
    covering_each_undecided(engine, write_missed, &list);
}

void covering_write_coverage(text *out, const covering_summary *s, covering *engine,
                             level_writer write_level, void *user)
{
    covering_tally tally = s->tally;
    uint64_t given = covering_kept_count(engine);
    missed_list list = {s->strength, write_level, user, out, .label = "missing: "};
    if (tally.open == 0)
        covering_each_missed(engine, write_missed, &list);
    if (tally.covered - given > list.count)
        text_format(out, "%" PRIu64 " more missing; `sonde cover --extend` adds rows for all\n",
                    tally.covered - given - list.count);
    text_format(out, "the good rows cover %" PRIu64 " of %s%" PRIu64 " feasible %s", given,
                s->reason ? "at least " : "", tally.covered,
                combinations_noun(s->strength, tally.covered));
    if (!s->reason) {
        uint64_t tenths = 1000 * given / tally.covered;
        text_format(out, " (%" PRIu64 ".%" PRIu64 "%%)", tenths / 10, tenths % 10);
    }
    write_uncovered(out, tally);
    text_add_char(out, '\n');
    if (s->reason)
        text_format(out, "%s: more may be missing\n", s->reason);
}
