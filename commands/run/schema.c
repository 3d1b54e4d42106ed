#include "commands/run/run.h"

void run_schema(test_run *r)
{
    env_fail(r->session->env, FAILURE_UNSUPPORTED, "'run' does not take this kind of file");
}
