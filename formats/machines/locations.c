/* Locations need no declaration, so a misspelt one is a new one. This finds the likely cases. */
#include "formats/machines/body.h"

#include "formats/text/scanner.h"

/* Each is compared with every other location. */
enum { MAX_SUSPECTS = 100 };

/* From this length on, a word may have two slips. */
enum { LONG_WORD = 9 };

uint32_t body_location(machine_body *b, const lexeme *name)
{
    uint32_t index = name_find(&b->parser->location_names, b->index, name->text);
    if (index == NO_INDEX) {
        index = b->sys->locations.count;
        name_add(b->spec->pool, &b->parser->location_names, b->index, name->text, index);
        vec_push(b->sys->pool, &b->sys->locations,
                 (location){.name = name->text, .machine = b->index});
        vec_push(b->spec->pool, &b->mentions, (location_mentions){.first = name});
    }
    b->mentions.items[index - b->sys->machines.items[b->index].first_location].count++;
    return index;
}

static size_t length_without_number(const char *word)
{
    size_t length = strlen(word);
    while (length > 0 && word[length - 1] >= '0' && word[length - 1] <= '9')
        length--;
    return length;
}

/* Not `step1` and `step2`, `blocked` and `locked`, or `side_a` and `side_b`. */
bool spelling_is_slip(const spelling *guess)
{
    const char *word = guess->word, *best = guess->best;
    if (!best || ascii_lower(word[0]) != ascii_lower(best[0]))
        return false;
    size_t length = strlen(word), stem = length_without_number(word);
    if (stem == length_without_number(best) && strncmp(word, best, stem) == 0)
        return false;
    if (length < 3 || (word[length - 2] == '_' && strncmp(word, best, length - 1) == 0))
        return false;
    return guess->distance <= (length >= LONG_WORD ? 2U : 1U);
}

/* Among the locations that are named at least as often. */
static spelling nearest_location(const machine_body *b, const location_mentions *own)
{
    spelling guess = {.word = own->first->text};
    env_charge(b->spec->env, b->mentions.count);
    vec_each (other, &b->mentions)
        if (other != own && other->count >= own->count)
            spelling_consider(&guess, other->first->text);
    return guess;
}

/* A location that is never left may well be a final one, so that takes a similar name too. */
void body_warn_of_locations(machine_body *b, uint32_t first_transition)
{
    spec *s = b->spec;
    uint32_t first = b->sys->machines.items[b->index].first_location;
    bool *is_entered = arena_array(&s->memory, bool, b->mentions.count);
    bool *is_left = arena_array(&s->memory, bool, b->mentions.count);
    memset(is_entered, 0, b->mentions.count * sizeof(bool));
    memset(is_left, 0, b->mentions.count * sizeof(bool));
    is_entered[b->start - first] = true;
    for (uint32_t i = first_transition; i < b->sys->transitions.count; i++) {
        const transition *t = &b->sys->transitions.items[i];
        is_entered[t->target - first] |= t->source != t->target;
        is_left[t->source - first] = true;
    }
    for (uint32_t i = 0, suspects = 0; i < b->mentions.count && suspects < MAX_SUSPECTS; i++) {
        const location_mentions *own = &b->mentions.items[i];
        if (is_entered[i] && is_left[i] && own->count > 1)
            continue;
        suspects++;
        spelling guess = nearest_location(b, own);
        if (is_entered[i] && !spelling_is_slip(&guess))
            continue;
        const char *fault = !is_entered[i] ? "never entered"
                            : !is_left[i]  ? "never left"
                                           : "named only once";
        parser_warn(b->parser, own->first->where,
                    builder_format(s->builder, "the location '%s' is %s%s", own->first->text, fault,
                                   spelling_hint(&guess, &s->memory)));
    }
}
