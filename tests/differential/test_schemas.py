"""A quick slice of the comparison of random schemas with brute force."""

import os
import unittest

from random_schemas import failures

SONDE = os.environ.get("SONDE", "build/sonde")


class Slice(unittest.TestCase):
    def test_brute_force_confirms_every_answer(self):
        self.assertEqual(list(failures(SONDE, [*range(12), 54, 158, 2496])), [])


if __name__ == "__main__":
    unittest.main()
