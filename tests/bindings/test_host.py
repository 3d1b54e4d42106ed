"""Python's signals, threads, forks and collector."""

import copy
import gc
import os
import signal
import threading
import unittest
import weakref
from concurrent.futures import ThreadPoolExecutor

import sonde
from support import pigeons, x, y


def in_child(work):
    reader, writer = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            os.write(writer, repr(work()).encode())
        finally:
            os._exit(0)
    os.close(writer)
    with open(reader) as said:
        os.waitpid(child, 0)
        return said.read()


class Host(unittest.TestCase):
    def test_after_a_fork_only_a_given_seed_gives_the_same_rows(self):
        for seed in None, 7:
            solver = sonde.Solver("x: int in 0..1e15", seed=seed)
            rows = solver.sample(mode="uniform")
            next(rows)
            machine = sonde.Machine("machine M { input a(n: int in 0..1e15)  initial s\n"
                                    "t: s -> s on a(n) }", seed=seed)
            for work in [lambda: solver.solve(choice="random"), lambda: next(rows),
                         lambda: next(solver.sample(mode="uniform")), lambda: solver.seed,
                         lambda: copy.copy(solver).seed, lambda: machine.choose("t")]:
                found = {in_child(work), in_child(work), repr(work())}
                self.assertEqual(len(found), 3 if seed is None else 1, found)

    def test_ctrl_c_ends_a_search_and_leaves_the_solver_usable(self):
        solver, hard = sonde.Solver("x: int in 1..5"), pigeons()
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        for delay in 0.0001, 0.001, 0.004, 0.01, 0.03, 0.1:
            for search in solver.solve, lambda *given: next(solver.sample(*given)):
                with self.assertRaises(KeyboardInterrupt):
                    signal.setitimer(signal.ITIMER_REAL, delay)
                    search(None, hard)
                self.assertEqual(solver.solve(choice="max"), {"x": 5})

    def test_another_thread_runs_asks_and_interrupts_during_a_search(self):
        solver, hard = sonde.Solver("x: int in 1..5"), pigeons()
        with ThreadPoolExecutor() as pool:
            search = pool.submit(solver.solve, None, hard)
            while not search.done():
                threading.Event().wait(0.1)
                self.assertEqual(solver.solve(choice="max"), {"x": 5})
                solver.interrupt()
        self.assertEqual(search.exception().kind, "interrupted")

    def test_threads_share_a_solver(self):
        solver = sonde.Solver("x, y: int in 0..")

        def work(n):
            solver.add(sonde.Int(f"v{n}") == n)
            return solver.solve([x, y], [x + y == n], "min")["y"]

        with ThreadPoolExecutor(4) as pool:
            self.assertEqual(list(pool.map(work, range(200))), list(range(200)))
        self.assertEqual(len(solver.solve()), 202)

    def test_a_dropped_solver_frees_its_context_with_no_collection(self):
        gc.disable()
        self.addCleanup(gc.enable)
        solver = sonde.Solver("x: int in 1..5")
        solver.solve()
        context = weakref.ref(solver._cache[0][2])
        del solver
        self.assertIsNone(context())

    def test_ctrl_c_or_another_thread_ends_a_command(self):
        hard = sonde.Solver()
        hard.add(*pigeons())
        run = hard.run("min")
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        with self.assertRaises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.3)
            list(run)
        with ThreadPoolExecutor() as pool:
            reading = pool.submit(list, run)
            while not reading.done():
                threading.Event().wait(0.1)
                run.interrupt()
        self.assertEqual(reading.exception().kind, "interrupted")


if __name__ == "__main__":
    unittest.main()
