"""The workshop: a local web page on which a meeting changes a plan's assumptions and sees the new verdict.

`serve` runs it until Ctrl-C, and `Server` is for callers that run the loop themselves. The page posts what its
fields hold to the routes in `app.py`. `fields.py` reads them, `changes.py` turns them into changes to the scenario,
`cases.py` plans the changed scenario, and `view.py` formats the outcome for the templates.
"""

from npvplan.workshop.serving import Server, serve

__all__ = ["Server", "serve"]
