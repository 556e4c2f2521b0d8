"""Puts the stages together into a plan.

`plan.plan` and `plan.Plan` are the public interface. A `study.Study` holds the slow work that what-ifs share. An
`advisor.Advisor` works out each section of the result when it is first asked for, and `entries` fills those in.
"""
