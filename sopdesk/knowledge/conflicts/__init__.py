"""Clauses of two documents that disagree: `sweep` finds them, and `review` is for HR.

A sweep goes through `neighbours`, `claims`, `pairing` and `judging`.
"""
