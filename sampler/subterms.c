#include "sampler/subterms.h"

void visit_subterms(walker *w, term root)
{
    walker_add(w, root);
    while (walker_next(w) != NO_TERM)
        continue;
}

bool is_subterm_of(walker *w, term sought, term whole)
{
    walker_forget(w);
    visit_subterms(w, whole);
    return term_map_has(&w->seen, sought);
}

term_map find_subjects(pool *p, const term_store *ts, const term_vec *subterms)
{
    term_map subjects = {0};
    vec_each (t, subterms) {
        term subject = kind_of(ts, *t) == TERM_VAR ? *t : NO_TERM;
        for (uint32_t i = 0; i < term_arity(ts, *t); i++) {
            term own = term_map_get(&subjects, term_arg(ts, *t, i), NO_TERM);
            if (own != NO_TERM && own != subject)
                subject = subject == NO_TERM ? own : TRUE_TERM;
        }
        term_map_set(p, &subjects, *t, subject);
    }
    return subjects;
}
