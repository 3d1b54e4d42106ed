/* The program's loader, for the files that its first operand refers to. */
#include "cli/program.h"

#include "base/files.h"
#include "cli/encoding.h"
#include "formats/text/scanner.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LOAD_BLOCK = 1 << 15 };

typedef struct {
    session *session;
    int descriptor;
    transcoder bytes;
    text *out;
    const char *refusal;
} file_loading;

/* As for the main file, --encoding applies only if the text is not UTF-8. */
static void decode_whole(file_loading *job)
{
    transcoder *t = &job->bytes;
    const char *bytes = text_string(&t->raw);
    if (utf8_prefix(bytes, strlen(bytes), false) < t->raw.length)
        t->encoding = flag_text(job->session, "--encoding");
    for (size_t before = SIZE_MAX; job->out->length != before;) {
        before = job->out->length;
        if (!transcode(t, job->out, true))
            transcoder_refuse(t);
    }
}

/* A pipe or a device might never end. */
static void read_whole(void *argument)
{
    file_loading *job = argument;
    struct stat kind;
    if (fstat(job->descriptor, &kind) != 0 || !S_ISREG(kind.st_mode)) {
        job->refusal = "it is not a regular file";
        return;
    }
    text *raw = &job->bytes.raw;
    for (ssize_t count = 1; count != 0;) {
        if (raw->capacity - raw->length <= LOAD_BLOCK)
            text_grow(raw, LOAD_BLOCK);
        count = read(job->descriptor, raw->bytes + raw->length, LOAD_BLOCK);
        if (count < 0) {
            job->refusal = strerror(errno);
            return;
        }
        raw->length += (size_t)count;
        env_charge(job->session->env, (uint64_t)count / 8);
    }
    decode_whole(job);
}

static const char *load_from_disk(void *user, const char *name, text *out)
{
    session *s = user;
    file_loading job = {s, open(name, O_RDONLY | O_NONBLOCK), transcoder_in(s->pool, name),
                        .out = out};
    if (job.descriptor < 0)
        return strerror(errno);
    bool has_returned = env_protect(s->env, read_whole, &job);
    close(job.descriptor);
    transcoder_close(&job.bytes);
    if (!has_returned)
        env_fail_again(s->env);
    text_free(&job.bytes.raw);
    return job.refusal;
}

/* A shell names a pipe by a path under /dev, which is no folder of the user's. */
void offer_files(session *s)
{
    const char *name = s->operands[0] ? s->operands[0]->file_name : NULL;
    bool is_stream = name && (strcmp(name, "-") == 0 || strcmp(name, "/dev/stdin") == 0 ||
                              strncmp(name, "/dev/fd/", strlen("/dev/fd/")) == 0);
    s->env->files = files_new(s->pool, is_stream ? NULL : name, load_from_disk, s);
}
