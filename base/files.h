/* The files that a text refers to.
 *
 * The library opens no file. Its host gives it a *loader*, and a *store* keeps what that has
 * loaded for one text. So the text can be read again, by any reader and in any environment, and
 * means the same even if the files have changed. Readers use the store in `env->files`, which
 * whoever starts a reader must set. If it is null, every file is refused.
 *
 * The *name* of a file is the path that was written, joined to the folder of the file in which it
 * stands. As in a URL, `.` and `..` are resolved by the spelling alone.
 */
#ifndef SONDE_BASE_FILES_H
#define SONDE_BASE_FILES_H

#include "base/text.h"

/* It lasts as long as its store, so a place may point to it. */
typedef struct loaded_file {
    const char *name;
    const char *bytes; /* terminated */
    size_t length;
} loaded_file;

/* Adds the file's text to `out`, in UTF-8, and returns null; or returns why it cannot. It may also
 * unwind with a place in that text. */
typedef const char *(*file_loader)(void *user, const char *name, text *out);

typedef struct file_store file_store;

/* For a text that has this name, or none. Its pool must outlast every place in its files. */
file_store *files_new(pool *p, const char *main_name, file_loader load, void *user);

/* An empty store with the same loader, for a text of another name; null for null. */
file_store *files_for_another(pool *p, const file_store *like, const char *main_name);

/* A store with the same files and no loader; null for null. It only reads `from`. */
file_store *files_copy(pool *p, const file_store *from);

/* The name of the file that a path means, where it stands in the file `from`, or in the main text
 * if that is null. It lives in `p`. */
const char *files_resolve(pool *p, const loaded_file *from, const char *path);

/* The main text's name, spelt as `files_resolve` would; or null. */
const char *files_main_name(const env *e);

/* Each name is loaded once. A file that cannot be had is an error at `where`. */
const loaded_file *files_load(env *e, const char *name, place where);

/* Until the next call, this stands in for the file of its name. Null ends that. */
void files_stand_in(env *e, const loaded_file *edited);

/* "line 3", or "line 3 of money.sonde". */
static inline void place_write_line(text *out, place where)
{
    text_format(out, "line %u", where.line);
    if (where.file)
        text_format(out, " of %s", where.file->name);
}

#endif
