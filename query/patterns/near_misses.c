/* Near misses of a pattern: strings that would match but for one place. */
#include "query/patterns/finder.h"

enum {
    MAX_STRANGERS = 9,       /* characters that are tried in the first place of a class, */
    MAX_LATER_STRANGERS = 2, /* and in each of its other places */
    FIRST_AFTER_CONTROLS = 0xa0,
    MAX_SEPARATORS = 3, /* of a word, that are replaced and left out */
};

static void add_near_miss(edge_finder *f, const pattern_place *at, term part)
{
    add_pattern_edge(f, pattern_through(f->terms, at, part, false));
}

static bool is_member_of(const pattern_place *at, pattern_kind kind)
{
    return at->parent && at->parent->node->kind == kind;
}

static int32_t asked_alphabet(const edge_finder *f)
{
    return f->terms->env->options.alphabet;
}

/* Says where, unless the noun tells: "digit" does, if the pattern has digits in one place. */
static void say_where(edge_finder *f, const pattern_place *at, const pattern_node *class)
{
    if (class_noun(class) && f->places.count_of[class->index] == 1)
        return;
    text_add(&f->words, " in ");
    say_place(f, at);
}

/* ---- Look-aheads ---- */

/* The class of `.*[0-9].*`, or null. */
static const pattern_node *class_sought(const pattern_node *n)
{
    if (n->kind != PATTERN_SEQUENCE || n->children.count != 3)
        return NULL;
    const pattern_node *const *parts = n->children.items;
    return is_any_run(parts[0]) && parts[1]->set.count > 0 && is_any_run(parts[2]) ? parts[1]
                                                                                   : NULL;
}

static void add_failed_look_ahead(edge_finder *f, const pattern_place *at)
{
    if (at->is_negated || !is_member_of(at, PATTERN_ALL_OF) ||
        (!at->in_look_ahead && at->node->kind != PATTERN_NONE_OF))
        return;
    const pattern_node *sought = class_sought(at->node);
    if (sought && class_noun(sought)) {
        text_format(&f->words, "has no %s", class_noun(sought));
    } else if (sought) {
        text_add(&f->words, "has no ");
        write_pattern(&f->words, sought);
    } else if (at->node->kind == PATTERN_NONE_OF &&
               at->node->children.items[0]->kind == PATTERN_OPAQUE) {
        text_add(&f->words, "fails only an anchor or a look-around");
    } else {
        text_add(&f->words, "fails only ");
        write_look_ahead(&f->words, at->node);
    }
    add_near_miss(f, at, term_regex_unary(f->terms, REGEX_COMPLEMENT, at->node->source));
}

static void add_forbidden_branch(edge_finder *f, const pattern_place *at)
{
    if (!at->is_negated || !is_member_of(at, PATTERN_CHOICE))
        return;
    text_add(&f->words, "takes the forbidden branch ");
    write_pattern(&f->words, at->node);
    add_near_miss(f, at, term_regex_constant(f->terms, REGEX_NONE));
}

/* ---- Anchors ---- */

/* One character will do, unless other rules read the string at fixed positions. */
static void add_stray_text(edge_finder *f, term matches, bool at_end)
{
    term visible = term_regex_range(f->terms, '!', '~');
    term stray = term_regex_loop(f->terms, visible, 1, REGEX_UNBOUNDED);
    text_format(&f->words, "has stray text %s a match", at_end ? "after" : "before");
    add_pattern_edge(f, at_end ? term_regex_binary(f->terms, REGEX_CONCAT, matches, stray)
                               : term_regex_binary(f->terms, REGEX_CONCAT, stray, matches));
}

/* An anchor belongs to one branch: in ^a|b|c$, only the first has a start and only the last an end.
 */
static void add_unanchored(edge_finder *f, bool at_end)
{
    const pattern_node *root = f->root;
    if (root->kind == PATTERN_CHOICE) {
        add_stray_text(f, root->children.items[0]->source, at_end);
        add_stray_text(f, vec_last(&root->children)->source, at_end);
    }
    add_stray_text(f, root->source, at_end);
}

/* In many languages, `$` also matches before a last line feed. */
static void add_line_feed(edge_finder *f)
{
    term line_feed = term_regex_range(f->terms, '\n', '\n');
    text_add(&f->words, "has a line feed after a match");
    add_pattern_edge(f, term_regex_binary(f->terms, REGEX_CONCAT, f->root->source, line_feed));
}

/* ---- Counts ---- */

static void add_wrong_count(edge_finder *f, const pattern_place *at, const pattern_node *body,
                            uint32_t count, const char *way)
{
    if (body == at->node && f->places.count_of[body->index] > 1) {
        text_add(&f->words, count == 0 ? "lacks " : "has ");
        say_place(f, at);
        text_add(&f->words, count == 0 ? "" : " twice");
    } else if (body->kind == PATTERN_CLASS) {
        const char *noun = class_noun(body) ? class_noun(body) : "character";
        text_format(&f->words, "has one %s too %s", noun, way);
        say_where(f, at, body);
    } else {
        text_format(&f->words, "has one %s too %s in ",
                    body->set.count ? "character" : "repetition", way);
        say_place(f, at);
    }
    add_near_miss(f, at, term_regex_loop(f->terms, body->source, count, count));
}

/* A class that stands alone has the count 1. */
static void add_wrong_counts(edge_finder *f, const pattern_place *at)
{
    const pattern_node *n = at->node;
    if (at->is_negated)
        return;
    if (n->kind == PATTERN_REPEAT) {
        if (n->least > 0)
            add_wrong_count(f, at, n->children.items[0], n->least - 1, "few");
        if (n->most < MAX_STRING_LENGTH)
            add_wrong_count(f, at, n->children.items[0], n->most + 1, "many");
    } else if (is_class_with_edges(at) && !at->in_look_ahead && !is_member_of(at, PATTERN_REPEAT)) {
        add_wrong_count(f, at, n, 0, "few");
        add_wrong_count(f, at, n, 2, "many");
    }
}

/* ---- Words ---- */

static bool is_letter(uint32_t c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static bool is_separator(uint32_t c)
{
    return c <= '~' && !is_letter(c) && (c < '0' || c > '9');
}

/* With the character at `index` replaced, or with no replacement left out. */
static void add_edited_word(edge_finder *f, const pattern_place *at, uint32_t index,
                            const uint32_t *replacement)
{
    term_store *ts = f->terms;
    const index_vec *word = &at->node->word;
    if (replacement) {
        text_add(&f->words, "has ");
        write_quoted_characters(&f->words, replacement, 1);
    }
    text_add(&f->words, replacement ? " in place of " : "lacks ");
    if (word->count > 1)
        text_add(&f->words, "the ");
    else
        say_ordinal(f, at);
    write_quoted_characters(&f->words, &word->items[index], 1);
    if (word->count > 1) {
        text_add(&f->words, " of ");
        say_place(f, at);
    }
    term parts[] = {word_regex(ts, word->items, index),
                    word_regex(ts, replacement, replacement ? 1 : 0),
                    word_regex(ts, word->items + index + 1, word->count - index - 1)};
    add_near_miss(f, at, term_regex_op(ts, REGEX_CONCAT, parts, 3));
}

/* A separator may be optional, or a dot that lacks its backslash. Of the words of a choice, the
 * first stands for all when letters are changed. */
static void add_wrong_words(edge_finder *f, const pattern_place *at)
{
    const index_vec *word = &at->node->word;
    if (at->is_negated || word->count == 0)
        return;
    uint32_t separators = 0, last_other = word->count;
    for (uint32_t i = 0; i < word->count; i++) {
        if (!is_separator(word->items[i])) {
            last_other = i;
        } else if (separators++ < MAX_SEPARATORS) {
            add_edited_word(f, at, i, &(uint32_t){word->items[i] == '_' ? '~' : '_'});
            add_edited_word(f, at, i, NULL);
        }
    }
    if (last_other == word->count || (is_member_of(at, PATTERN_CHOICE) && at->position > 0))
        return;
    uint32_t c = word->items[last_other];
    bool is_greatest = c == 'z' || c == 'Z' || c == '9' || !is_visible_character(c + 1);
    if (is_visible_character(is_greatest ? c - 1 : c + 1))
        add_edited_word(f, at, last_other, &(uint32_t){is_greatest ? c - 1 : c + 1});
    if (is_letter(c))
        add_edited_word(f, at, last_other, &(uint32_t){c ^ ('a' - 'A')});
}

/* ---- Classes ---- */

typedef struct {
    const pattern_node *class;
    int32_t alphabet;
    uint32_t items[MAX_STRANGERS], count;
} stranger_list;

static bool is_in_alphabet(uint32_t c, int32_t alphabet)
{
    if (alphabet == REPERTOIRE_ASCII)
        return c >= ' ' && c <= '~';
    return is_visible_character(c) || (alphabet == REPERTOIRE_ANY && c < FIRST_AFTER_CONTROLS);
}

static void consider(stranger_list *list, uint32_t c)
{
    if (!is_in_alphabet(c, list->alphabet) || list->count == MAX_STRANGERS ||
        pattern_class_has(list->class, c))
        return;
    for (uint32_t i = 0; i < list->count; i++)
        if (list->items[i] == c)
            return;
    list->items[list->count++] = c;
}

/* First what a kindred class would let in, and then the characters just outside each range. */
static stranger_list strangers_to(const pattern_node *class, int32_t alphabet)
{
    stranger_list list = {.class = class, .alphabet = alphabet};
    bool has_letters = pattern_class_has(class, 'a') || pattern_class_has(class, 'A');
    bool has_digits = pattern_class_has(class, '1');
    consider(&list, 'a');
    if (has_letters || has_digits) {
        consider(&list, 'A');
        consider(&list, '0');
    }
    if (has_letters && has_digits)
        consider(&list, '_');
    if (alphabet >= REPERTOIRE_TEXT && (has_letters || has_digits))
        consider(&list, has_letters ? 0xe9 : 0x663); /* é, and an Arabic 3 */
    for (uint32_t i = 0; i < parts_with_edges(class); i++)
        if (!is_rare_case_variant(class, i))
            consider(&list, class->set.items[i] - (i % 2 == 0));
    return list;
}

static void add_strangers(edge_finder *f, const pattern_place *at)
{
    const pattern_node *n = at->node;
    if (!is_class_with_edges(at))
        return;
    stranger_list strangers = strangers_to(n, asked_alphabet(f));
    for (uint32_t i = 0; i < strangers.count && (at->ordinal == 1 || i < MAX_LATER_STRANGERS);
         i++) {
        uint32_t c = strangers.items[i];
        text_add(&f->words, "has ");
        write_quoted_characters(&f->words, &c, 1);
        if (class_noun(n)) {
            text_format(&f->words, " in place of a %s", class_noun(n));
            say_where(f, with_its_count(at), n);
        } else {
            text_add(&f->words, ", which is outside ");
            say_place(f, with_its_count(at));
        }
        add_near_miss(f, at, term_regex_range(f->terms, c, c));
    }
}

void find_near_misses(edge_finder *f)
{
    at_each_place(f, add_failed_look_ahead);
    at_each_place(f, add_forbidden_branch);
    at_each_place(f, add_wrong_counts);
    add_unanchored(f, true);
    add_unanchored(f, false);
    if (asked_alphabet(f) == REPERTOIRE_ANY)
        add_line_feed(f);
    at_each_place(f, add_wrong_words);
    at_each_place(f, add_strangers);
}
