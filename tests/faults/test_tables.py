"""Keeps the tables of faults in step with the source; plant.py plants them."""
import unittest

from fault import all_faults


class Tables(unittest.TestCase):
    def test_each_fault_has_one_place_in_the_source(self):
        for fault in all_faults():
            self.assertEqual(fault.places(), 1, f"{fault.name}: `{fault.right}` in {fault.file}")

    def test_each_fault_has_a_name_of_its_own(self):
        names = [fault.name for fault in all_faults()]
        self.assertEqual(len(names), len(set(names)))


if __name__ == "__main__":
    unittest.main()
