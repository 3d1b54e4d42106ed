#!/usr/bin/env python3
"""Checks sonde's promises on generated problems, and prints each failure with a small file.

The program under test is in the variable SONDE, by default build/sonde.
"""
import argparse
import sys

from judge import Trial
from problems import generate


def shrunk(problem, check, is_strict):
    for smaller in problem.smaller():
        if Trial(smaller, is_strict).findings(check):
            return shrunk(smaller, check, is_strict)
    return problem


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=100, help="how many problems")
    parser.add_argument("--check", choices=Trial.CHECKS, action="append", help="only these")
    parser.add_argument("--strict", action="store_true",
                        help="also count the dull rows of which sample warns")
    parser.add_argument("--whole", action="store_true", help="do not shrink")
    args = parser.parse_args()
    failures = dict.fromkeys(args.check or Trial.CHECKS, 0)
    for seed in range(args.first, args.first + args.count):
        trial = Trial(generate(seed), args.strict)
        for check in filter(trial.findings, failures):
            failures[check] += 1
            problem = trial.problem if args.whole else shrunk(trial.problem, check, args.strict)
            lines = Trial(problem, args.strict).findings(check) or trial.findings(check)
            for line in "\n".join(lines[:3]).splitlines():
                print(f"# seed {seed}, {check}: {line}")
            print(problem.text(), flush=True)
    print(f"of {args.count} problems, these fail:", failures)
    return any(failures.values())


if __name__ == "__main__":
    sys.exit(main())
