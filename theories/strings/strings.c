#include "theories/extension.h"

static void *create(theory_host *host)
{
    return host;
}

static void check_classes(void *self)
{
    theory_host *host = self;
    host->give_up(host, "strings are not supported yet");
}

const extension string_extension = {.create = create, .check_classes = check_classes};
