/* `sonde_set_loader` */
#include "api/context.h"

#include "formats/language.h"

sonde_status sonde_set_loader(sonde *s, sonde_loader load, void *user, const char *path)
{
    RETURN_STATUS_ON_FAILURE(s);
    text name = text_in(s->pool);
    if (load && path)
        text_add(&name, path);
    if (s->loader.path.pool)
        text_free(&s->loader.path);
    s->loader = (api_loader){load, user, name};
    return SONDE_OK;
}

static const char *load_by_caller(void *context, const char *name, text *out)
{
    sonde *s = context;
    if (!s->loader.load)
        return "the loader has been removed";
    const char *bytes = NULL;
    size_t length = 0;
    s->callback = IN_WATCHER; /* it may no more use the context than a watcher may */
    bool is_found = s->loader.load(s->loader.user, name, &bytes, &length);
    s->callback = IN_NO_CALLBACK;
    if (!is_found)
        return bytes ? bytes : "the loader does not have it";
    if (bytes)
        text_add_bytes(out, bytes, length);
    return NULL;
}

file_store *api_new_files(sonde *s, pool *p)
{
    if (!s->loader.load)
        return NULL;
    const char *path = text_string(&s->loader.path);
    arena names = arena_in(p);
    const char *name = *path ? arena_string(&names, path, length_before_fragment(path)) : NULL;
    return files_new(p, name, load_by_caller, s);
}
