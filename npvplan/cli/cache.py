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
        fits.trim(0)
    size, most = fits.size() / 2**20, fits.most_bytes // 2**20
    click.echo(f"{fits.folder}: {len(fits.entries()):,} entries, {size:,.1f} of at most {most:,} MiB.")
