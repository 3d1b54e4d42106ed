/* The files of --trace and --proof. */
#include "cli/program.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* "-" stands for the stream. */
static bool is_same_file(const struct stat *file, const char *path, int stream)
{
    struct stat other;
    int error = strcmp(path, "-") == 0 ? fstat(stream, &other) : stat(path, &other);
    return error == 0 && other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

static bool is_needed_otherwise(session *s, const char *flag_name, const struct stat *file)
{
    for (uint32_t i = 0; i < s->operand_count; i++) {
        const char *path = s->operands[i]->file_name;
        if (path && is_same_file(file, path, STDIN_FILENO))
            return true;
    }
    vec_each (given, &s->given) {
        const flag *f = given->flag;
        if (f->value && strcmp(f->value, "FILE") == 0 && strcmp(f->name, flag_name) != 0 &&
            is_same_file(file, given->value, STDIN_FILENO))
            return true;
    }
    char *const *tested = program_of(s)->tested_command;
    for (; tested && *tested; tested++)
        if (is_same_file(file, *tested, STDIN_FILENO))
            return true;
    return false;
}

void refuse_to_overwrite(session *s, const char *flag_name, const char *name)
{
    struct stat file;
    if (stat(name, &file) == 0 && S_ISREG(file.st_mode) && is_needed_otherwise(s, flag_name, &file))
        env_fail(s->env, FAILURE_INPUT, "%s would overwrite %s, which the command also uses",
                 flag_name, name);
}

/* A second descriptor for one of the program's own streams would write over what the first has. */
static int descriptor_for_log(session *s, const char *flag_name, const char *name)
{
    enum { READ_AND_WRITE = 0666 };
    const program *p = program_of(s);
    struct stat file;
    bool exists = stat(name, &file) == 0;
    if (strcmp(name, "-") == 0 || (exists && is_same_file(&file, "-", p->output)))
        return p->output;
    refuse_to_overwrite(s, flag_name, name);
    if (exists && is_same_file(&file, "-", STDERR_FILENO))
        return fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
    return open(name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, READ_AND_WRITE);
}

int open_log_file(session *s, const char *flag_name, const char *name)
{
    program *p = program_of(s);
    vec_reserve(s->pool, &p->logs, p->logs.count + 1);
    int descriptor = descriptor_for_log(s, flag_name, name);
    if (descriptor < 0)
        return errno;
    vec_push(s->pool, &p->logs, (log_file){name, descriptor});
    return 0;
}

int write_log_file(session *s, const char *name, const char *bytes, size_t length)
{
    const log_file *file = program_of(s)->logs.items;
    while (file->name != name)
        file++;
    if (file->descriptor == program_of(s)->output) {
        write_bytes(s, bytes, length);
        return 0;
    }
    while (length > 0) {
        ssize_t written = write(file->descriptor, bytes, length);
        if (written < 0 && (errno != EINTR || was_interrupted()))
            return errno;
        if (written > 0) {
            bytes += written;
            length -= (size_t)written;
        }
    }
    return 0;
}

void close_log_files(session *s)
{
    vec_each (file, &program_of(s)->logs)
        if (file->descriptor != program_of(s)->output)
            close(file->descriptor);
}
