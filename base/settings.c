#include "base/settings.h"

#include <string.h>

const option_info option_table[] = {
#define OPTION(field, name, initial, least, greatest, help)                                        \
    {name, help, initial, least, greatest, offsetof(options, field)},
#include "base/settings.def"
};

const counter_info counter_table[] = {
#define COUNTER(field, name, help) {name, help, offsetof(counters, field)},
#include "base/settings.def"
};

const size_t option_count = sizeof option_table / sizeof *option_table;
const size_t counter_count = sizeof counter_table / sizeof *counter_table;

options options_default(void)
{
    return (options){
#define OPTION(field, name, initial, least, greatest, help) .field = (initial),
#include "base/settings.def"
    };
}

const option_info *option_find(const char *name)
{
    for (size_t i = 0; i < option_count; i++)
        if (strcmp(option_table[i].name, name) == 0)
            return &option_table[i];
    return NULL;
}

int32_t *option_field(options *o, const option_info *which)
{
    return (int32_t *)((char *)o + which->offset);
}

uint64_t *counter_field(counters *c, const counter_info *which)
{
    return (uint64_t *)((char *)c + which->offset);
}
