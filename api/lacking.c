/* The calls that a build of the core alone lacks. Each fails, and says so. */
#include "api/context.h"

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"

#define LACKS(type, name, failed, ...)                                                             \
    type name(sonde *s, __VA_ARGS__)                                                               \
    {                                                                                              \
        RETURN_ON_FAILURE(s, failed);                                                              \
        api_fail_lacking(s, #name);                                                                \
    }
#define LACKS_PLAIN(type, name, failed)                                                            \
    type name(sonde *s)                                                                            \
    {                                                                                              \
        RETURN_ON_FAILURE(s, failed);                                                              \
        api_fail_lacking(s, #name);                                                                \
    }

/* NOLINTBEGIN(misc-unused-parameters, readability-non-const-parameter) */
LACKS(sonde_term, sonde_matches, SONDE_NO_TERM, sonde_term string, const char *pattern)
LACKS(sonde_status, sonde_set_loader, SONDE_ERROR, sonde_loader load, void *user, const char *path)
LACKS(sonde_status, sonde_run, SONDE_ERROR, const char *command, const char *source,
      const char *data, const char *const *flags)
LACKS(sonde_status, sonde_stream_data, SONDE_ERROR, sonde_reader read, void *user)
LACKS(sonde_status, sonde_set_system, SONDE_ERROR, sonde_system serve, void *user)
LACKS(sonde_status, sonde_set_writer, SONDE_ERROR, sonde_writer write, void *user)
LACKS(sonde_status, sonde_shrink, SONDE_ERROR, const char *source, const char *row,
      const char *const *flags, sonde_predicate fails, void *user, const char **least)
LACKS(sonde_status, sonde_next_line, SONDE_ERROR, const char **line, size_t *length)
LACKS_PLAIN(const char *, sonde_get_notes, NULL)
LACKS_PLAIN(const char *, sonde_get_totals, NULL)
LACKS(sonde_status, sonde_machine_load, SONDE_ERROR, const char *source, const char *name)
LACKS_PLAIN(const char *, sonde_machine_describe, NULL)
LACKS_PLAIN(const char *, sonde_machine_fireable, NULL)
LACKS(sonde_status, sonde_machine_choose, SONDE_ERROR, const char *transition, sonde_choice choice,
      const char **parameters)
LACKS(sonde_status, sonde_machine_step, SONDE_ERROR, const char *gate, const char *parameters)
LACKS_PLAIN(sonde_status, sonde_machine_silence, SONDE_ERROR)
LACKS_PLAIN(const char *, sonde_machine_expected, NULL)
LACKS_PLAIN(sonde_status, sonde_machine_back, SONDE_ERROR)
LACKS_PLAIN(const char *, sonde_machine_states, NULL)

term api_lower_bitwise(sonde *s, const char *name, const term *operands, uint32_t count)
{
    api_fail_lacking(s, "bit operators on integers");
}

/* It is a statement, so the next search fails too unless the caller has asked why. */
sonde_status sonde_parse(sonde *s, const char *source)
{
    RETURN_STATUS_ON_FAILURE(s);
    s->call = CALL_STATEMENT;
    api_fail_lacking(s, "sonde_parse");
}
/* NOLINTEND(misc-unused-parameters, readability-non-const-parameter) */

#pragma GCC diagnostic pop
