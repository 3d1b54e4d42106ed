#include "base/files.h"

enum { MAX_LOADED_FILES = 1000 };

struct file_store {
    pool *pool;
    arena memory;
    const char *main_name;
    file_loader load;
    void *user;
    vec(loaded_file *) files;
    const loaded_file *edited;
};

/* Adds one part of a path. A `..` takes the part before it back, if there is one. */
static void add_path_part(text *name, const char *part, size_t length)
{
    if (length == 0 || (length == 1 && *part == '.'))
        return;
    size_t last = name->length;
    while (last > 0 && name->bytes[last - 1] != '/')
        last--;
    bool has_last = last < name->length;
    if (length == 2 && strncmp(part, "..", 2) == 0 && name->length > 0 &&
        strcmp(text_string(name) + last, "..") != 0) {
        name->length = last > 1 ? last - 1 : last;
        return;
    }
    text_add(name, has_last ? "/" : "");
    text_add_bytes(name, part, length);
}

static void add_path(text *name, const char *path)
{
    if (*path == '/') {
        name->length = 0;
        text_add_char(name, '/');
    }
    while (*path) {
        size_t length = strcspn(path, "/");
        add_path_part(name, path, length);
        path += length + strspn(path + length, "/");
    }
}

file_store *files_new(pool *p, const char *main_name, file_loader load, void *user)
{
    file_store *store = pool_make(p, file_store);
    *store = (file_store){p, arena_in(p), .load = load, .user = user};
    if (main_name) {
        text name = text_in(p);
        add_path(&name, main_name);
        store->main_name = text_string(&name);
    }
    return store;
}

file_store *files_for_another(pool *p, const file_store *like, const char *main_name)
{
    return like ? files_new(p, main_name, like->load, like->user) : NULL;
}

static loaded_file *new_loaded_file(file_store *store, const char *name)
{
    loaded_file *file = pool_make(store->pool, loaded_file);
    file->name = arena_string(&store->memory, name, strlen(name));
    return file;
}

file_store *files_copy(pool *p, const file_store *from)
{
    if (!from)
        return NULL;
    file_store *store = files_new(p, from->main_name, NULL, NULL);
    vec_each (original, &from->files) {
        loaded_file *file = new_loaded_file(store, (*original)->name);
        file->length = (*original)->length;
        file->bytes = arena_string(&store->memory, (*original)->bytes, file->length);
        vec_push(p, &store->files, file);
    }
    return store;
}

const char *files_main_name(const env *e)
{
    return e->files ? e->files->main_name : NULL;
}

const char *files_resolve(pool *p, const loaded_file *from, const char *path)
{
    const char *beside = from ? from->name : files_main_name(p->env);
    text name = text_in(p);
    if (beside) {
        add_path(&name, beside);
        add_path(&name, "..");
    }
    add_path(&name, path);
    return name.length > 0 ? text_string(&name) : ".";
}

typedef struct {
    const file_store *store;
    const char *name;
    text contents;
    const char *refusal;
} file_request;

static void ask_loader(void *argument)
{
    file_request *r = argument;
    r->refusal = r->store->load(r->store->user, r->name, &r->contents);
}

static const loaded_file *load_new_file(env *e, const char *name, place where)
{
    file_store *store = e->files;
    if (store->files.count == MAX_LOADED_FILES)
        env_fail_at(e, FAILURE_INPUT, where, "a text may use at most %d other files",
                    MAX_LOADED_FILES);
    loaded_file *file = new_loaded_file(store, name);
    file_request request = {store, name, .contents = text_in(store->pool)};
    bool has_returned = env_protect(e, ask_loader, &request);
    if (!has_returned && e->failure.where.line == 0)
        env_fail_again(e);
    file->bytes = text_string(&request.contents);
    file->length = request.contents.length;
    if (!has_returned) {
        e->failure.where.file = file;
        env_fail_again(e);
    }
    if (request.refusal)
        env_fail_at(e, FAILURE_INPUT, where, "cannot read %s: %s", name, request.refusal);
    vec_push(store->pool, &store->files, file);
    return file;
}

const loaded_file *files_load(env *e, const char *name, place where)
{
    const file_store *store = e->files;
    if (store && store->edited && strcmp(store->edited->name, name) == 0)
        return store->edited;
    for (uint32_t i = 0; store && i < store->files.count; i++)
        if (strcmp(store->files.items[i]->name, name) == 0)
            return store->files.items[i];
    if (!store || !store->load)
        env_fail_at(e, FAILURE_INPUT, where,
                    "cannot read %s: the library reads no file unless it is given a loader", name);
    return load_new_file(e, name, where);
}

void files_stand_in(env *e, const loaded_file *edited)
{
    if (e->files)
        e->files->edited = edited;
}
