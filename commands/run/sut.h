/* The *system under test*: something that takes lines and gives lines. The program's host starts a
 * process for it, and the library's host calls the embedder (`sonde_set_system`).
 *
 * Each call may unwind: at a limit, if the system cannot be started at all, or if the embedder
 * gives up. The command `run` stops the system in any case.
 */
#ifndef SONDE_COMMANDS_RUN_SUT_H
#define SONDE_COMMANDS_RUN_SUT_H

#include "commands/command.h"
#include "formats/rows/datum.h"

/* From SUT_ENDED on, the system has been stopped, and must be started again. */
typedef enum {
    SUT_OK,
    SUT_SILENT,  /* no whole line came within the wait */
    SUT_ENDED,   /* it exited, died of a signal, or closed a stream */
    SUT_DEAF,    /* it does not read what is sent */
    SUT_FLOODED, /* a line, or what waits to be received, is too long */
} sut_event;

typedef struct sut {
    session *session;
    bool is_running;
    double patience; /* seconds for an answer that is due, and for a line to be taken */
    double startup;  /* further seconds for a process to read its first line */

    text line;       /* the last that was received, without its end; it may be any bytes */
    text trouble;    /* after any event but SUT_OK, such as "the program exited with status 3" */
    text error_tail; /* the end of its standard error, since it was started */
    uint64_t lines_received; /* since it was started */
    uint64_t starts;
    bool has_ever_answered;
    int ending;          /* after SUT_ENDED: the exit status, minus the signal, or 0 */
    sut_event postponed; /* see `sut_has_more` */
    void *state;         /* the host's own */
} sut;

/* What a host offers. It fills in `line`, `trouble` and `error_tail`. */
typedef struct sut_methods {
    void (*start)(sut *system);
    sut_event (*send)(sut *system, const char *line);
    sut_event (*receive)(sut *system, double wait);
    void (*stop)(sut *system); /* never unwinds */

    /* Keeps the JUnit report, which --junit has asked for. */
    void (*keep_report)(session *s, const char *xml, size_t length);

    /* Adds the command line that repeats this run, with this seed. May be null. */
    void (*write_repeat)(session *s, uint64_t seed, text *out);
} sut_methods;

/* Starts it, or stops it and starts it again. */
void sut_start(sut *system);

/* Does nothing unless it runs. Never unwinds. */
void sut_stop(sut *system);

/* The line has no newline. A system that is not running is started first. */
sut_event sut_send(sut *system, const char *line);

/* Waits so many seconds for the next line that is not blank; 0 only looks. The time that a process
 * takes to start up is not counted. */
sut_event sut_receive(sut *system, double wait);

/* Whether a line comes within the wait. If the system is lost, the next `sut_send` says so. */
bool sut_has_more(sut *system, double wait);

/* The last line as one JSON value, or null if it is none. */
const datum *sut_line_as_json(sut *system, arena *into);

/* Whether it is the answer to a reset, and no output with a parameter `reset`. It may be null. */
bool is_reset_record(const datum *record);

/* Sends {"reset":true}, passes over other lines, and waits with patience for the same answer. */
sut_event sut_reset(sut *system);

/* Adds some of the bytes for a message, on one line, with what is not printable escaped. */
void sut_quote(text *out, const char *bytes, size_t length);

/* Adds the end of the standard error, if there is any, with a newline before each line. */
void sut_write_error_tail(sut *system, text *out);

/* Adds `trouble`, and then that. */
void sut_explain(sut *system, text *out);

#endif
