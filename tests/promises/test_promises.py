"""A quick slice of the generated problems; run.py takes more."""
import unittest

from judge import Trial, tally
from problems import generate

TRIALS = [Trial(generate(seed)) for seed in range(12)]


class Promises(unittest.TestCase):
    def assert_kept(self, check):
        for trial in TRIALS:
            self.assertEqual(trial.findings(check), [], trial.problem.text())

    def test_counts_and_lists_are_exact(self):
        self.assert_kept("counts")

    def test_extremes_are_exact(self):
        self.assert_kept("extremes")

    def test_samples_are_valid_and_varied_or_say_that_they_are_dull(self):
        self.assert_kept("samples")

    def test_boundary_and_invalid_rows_expose_every_slip(self):
        self.assert_kept("slips")

    def test_the_rows_that_mutate_asks_for_expose_every_slip(self):
        self.assert_kept("scores")

    def test_the_judge_notices_dull_rows_and_missed_slips(self):
        trial = TRIALS[1]
        same = tally(trial.problem, trial.valid[:1] * 1000)
        self.assertTrue(list(trial.starved(*same)))
        self.assertTrue(list(trial.crowded(*same)))
        self.assertTrue(list(trial.missed_slips([(trial.valid[0], [])])))


if __name__ == "__main__":
    unittest.main()
