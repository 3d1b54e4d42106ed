"""A pytest suite whose cases come from the rules of the form. Run `pytest -v` in this folder."""

from pathlib import Path

import pytest
import sonde
from subscription import Refused, subscribe

RULES = sonde.Solver((Path(__file__).parents[1] / "subscription.sonde").read_text(), seed=1)


@sonde.given(RULES, count=300)
def test_a_valid_form_is_accepted(row):
    assert subscribe(**row) >= 28


@sonde.given(RULES, invalid=True)
def test_a_form_that_breaks_one_rule_is_refused(row):
    with pytest.raises(Refused):
        subscribe(**row)


@pytest.fixture
def longest_run():
    return 365


@pytest.mark.parametrize("name", ["ann", "maximilian"])
@sonde.given(RULES, [RULES["plan"] == "site"], count=100)
def test_a_site_plan_runs_for_at_most_a_year(seats, price, start, end, name, longest_run):
    assert subscribe("site", seats, price, start, end, f"{name}@example.org") <= longest_run


@pytest.mark.parametrize("form, reasons", list(RULES.boundary()))
def test_each_form_on_the_edges_can_be_a_test_of_its_own(form, reasons):
    assert subscribe(**form) >= 28, reasons
