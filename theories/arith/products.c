/* Products and quotients of variables. */
#include "theories/extension.h"

static void *create(theory_host *host)
{
    return host;
}

static void check_classes(void *self)
{
    theory_host *host = self;
    host->give_up(host, "nonlinear arithmetic");
}

const extension product_extension = {.create = create, .check_classes = check_classes};
