"""An objective is called unbounded only if models go on for ever, whatever is equal by accident."""
import os
import subprocess
import unittest

INTEGERS = "".join(f"(declare-const {name} Int)" for name in "abcd")


def greatest(script: str, objective: str) -> str:
    text = f"{INTEGERS}{script}(maximize {objective})(check-sat)(get-objectives)"
    done = subprocess.run([os.environ["SONDE"], "-"], input=text, capture_output=True, text=True,
                          timeout=120)
    assert done.stdout.startswith("sat"), done.stdout + done.stderr
    return done.stdout.split(objective)[-1].strip(" )\n")


class Rays(unittest.TestCase):
    COLLISION = """(assert (not (distinct a b c d)))
                   (assert (<= 0 b 1)) (assert (<= 2 c 3))"""
    FUNCTION = "(declare-fun f (Int) Int) (assert (<= (f 0) 0)) (assert (<= 1 (f 1) 1))"

    def test_a_number_that_must_collide_stops_at_the_last_of_the_others(self) -> None:
        self.assertEqual(greatest(self.COLLISION + "(assert (<= 4 d 5))", "a"), "5")

    def test_a_number_is_unbounded_if_the_one_that_it_collides_with_is(self) -> None:
        self.assertEqual(greatest(self.COLLISION + "(assert (<= 4 d))", "a"), "oo")

    def test_a_choice_that_must_collide_stops_there_too(self) -> None:
        script = self.COLLISION.replace("distinct a", "distinct (ite (< a 0) 9 a)")
        self.assertEqual(greatest(script + "(assert (<= 4 d 5))", "a"), "5")

    def test_a_function_is_bounded_if_it_is_so_at_each_operand(self) -> None:
        self.assertEqual(greatest(self.FUNCTION + "(assert (<= 0 a 1))", "(f a)"), "1")

    def test_a_function_is_unbounded_if_one_operand_is_left_open(self) -> None:
        self.assertEqual(greatest(self.FUNCTION + "(assert (<= 0 a 2))", "(f a)"), "oo")

    def test_a_read_is_bounded_if_each_cell_is(self) -> None:
        cells = """(declare-const t (Array Int Int))
                   (assert (<= (select t 0) 0)) (assert (<= 1 (select t 1) 1))"""
        self.assertEqual(greatest(cells + "(assert (<= 0 a 1))", "(select t a)"), "1")
        self.assertEqual(greatest(cells + "(assert (<= 0 a 2))", "(select t a)"), "oo")


if __name__ == "__main__":
    unittest.main()
