"""Shows a result to people. It works out no figure of its own.

`wording` is the one home of the advice's sentences. `terminal`, `figures`, `page` and `workbook` lay a result out, and
`saving` writes files whole or not at all.
"""
