#include "base/formula.h"

#include <string.h>

/* Only ASCII matters, so bytes and code points are read alike. */
typedef struct {
    const char *bytes; /* or null */
    const uint32_t *code_points;
    size_t at, length;
} cell_scanner;

static bool take_one(cell_scanner *c, const char *of)
{
    if (c->at == c->length)
        return false;
    uint32_t next = c->bytes ? (unsigned char)c->bytes[c->at] : c->code_points[c->at];
    if (next == 0 || next > '~' || !strchr(of, (int)next))
        return false;
    c->at++;
    return true;
}

/* Returns whether there were any. */
static bool take_all(cell_scanner *c, const char *of)
{
    size_t start = c->at;
    while (take_one(c, of))
        continue;
    return c->at > start;
}

static bool take_digits(cell_scanner *c)
{
    return take_all(c, "0123456789");
}

static bool is_unsigned_number(cell_scanner c)
{
    bool has_digits = false;
    do
        has_digits |= take_digits(&c);
    while (take_all(&c, ".,/ "));
    if (has_digits && take_one(&c, "eE")) {
        take_one(&c, "+-");
        if (!take_digits(&c))
            return false;
    }
    return c.at == c.length;
}

static bool is_phone_number(cell_scanner c)
{
    for (;;) {
        take_all(&c, "0123456789./ -");
        if (!take_one(&c, "("))
            return c.at == c.length;
        if (!take_digits(&c) || !take_one(&c, ")"))
            return false;
    }
}

static bool starts_formula(cell_scanner c)
{
    take_all(&c, " \n");
    if (take_one(&c, "+"))
        return !is_unsigned_number(c) && !is_phone_number(c);
    if (take_one(&c, "-"))
        return !is_unsigned_number(c);
    return take_one(&c, "=@\t\r");
}

bool is_formula(const uint32_t *code_points, size_t length)
{
    return starts_formula((cell_scanner){.code_points = code_points, .length = length});
}

bool is_formula_in_utf8(const char *bytes, size_t length)
{
    return starts_formula((cell_scanner){.bytes = bytes, .length = length});
}
