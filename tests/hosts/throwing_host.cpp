/* A C++ host whose allocator throws: it catches the exception, and gets all its memory back. */
#include "sonde.h"

#include <csetjmp>
#include <cstdarg>
#include <cstdlib>
#include <memory>
#include <new>

extern "C" {
#include <cmocka.h>
}

namespace
{

struct heap {
    long allocations_left;
    size_t held;
};

void *allocate(void *user, void *block, size_t old_size, size_t new_size)
{
    heap *h = static_cast<heap *>(user);
    if (new_size == 0) {
        h->held -= old_size;
        std::free(block);
        return nullptr;
    }
    if (h->allocations_left-- == 0)
        throw std::bad_alloc();
    h->held += new_size - old_size;
    return std::realloc(block, new_size);
}

bool finds_rows(heap &h)
{
    sonde_config config = {};
    config.allocate = allocate;
    config.user = &h;
    std::unique_ptr<sonde, void (*)(sonde *)> s(sonde_new(&config), sonde_free);
    sonde_parse(s.get(), "x, y: int in 0..99  code: string matches /[a-z]{3}/  require x + y < 50");
    std::unique_ptr<sonde, void (*)(sonde *)> copy(sonde_copy(s.get()), sonde_free);
    return sonde_solve(copy.get(), SONDE_MAX) == SONDE_SAT &&
           sonde_solve(s.get(), SONDE_RANDOM) == SONDE_SAT;
}

void an_exception_from_any_allocation_reaches_the_host_and_leaks_nothing(void **)
{
    long caught = 0;
    for (bool has_finished = false; !has_finished;) {
        heap h = {caught, 0};
        try {
            assert_true(finds_rows(h));
            has_finished = true;
        } catch (const std::bad_alloc &) {
            caught++;
        }
        assert_int_equal(h.held, 0);
    }
    assert_true(caught > 3);
}

} // namespace

int main()
{
    const CMUnitTest tests[] = {
        cmocka_unit_test(an_exception_from_any_allocation_reaches_the_host_and_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
