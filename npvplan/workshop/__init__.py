"""A local page on which a room changes the assumptions, and the plan follows."""

from npvplan.workshop.serving import Server, serve

__all__ = ["Server", "serve"]
