"""A pytest suite whose cases come from the rules of the form. Run `pytest -v` in this folder."""

from pathlib import Path

import pytest
import sonde
from subscription import Refused, subscribe

RULES = sonde.Solver((Path(__file__).parents[1] / "subscription.sonde").read_text(), seed=1)


@pytest.mark.parametrize("form, reasons", list(RULES.boundary()))
def test_a_form_on_the_edges_is_accepted(form, reasons):
    assert subscribe(**form) >= 28, reasons


@pytest.mark.parametrize("form", [pytest.param(form, id=how) for form, _, how in RULES.invalid()])
def test_a_form_that_breaks_one_rule_is_refused(form):
    with pytest.raises(Refused):
        subscribe(**form)


def test_random_site_plans_run_for_at_most_a_year():
    for form in RULES.sample(constraints=[RULES["plan"] == "site"], count=500):
        assert subscribe(**form) <= 365
