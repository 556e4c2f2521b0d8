"""`npvplan cache`: shows or clears the cache of fits."""

import click


@click.command()
@click.argument("action", type=click.Choice(["show", "clear"]), default="show")
def cache(action: str) -> None:
    """Show or clear the cache of fits.

    \b
    Example:
      npvplan cache clear
    """
    from npvplan.replay.cache import FitCache

    fits = FitCache.of_user()
    if action == "clear":
        fits.clear()
    entries, size = fits.usage()
    click.echo(f"{fits.folder}: {entries:,} entries, {size / 2**20:,.1f} of at most {fits.most_bytes // 2**20:,} MiB.")
