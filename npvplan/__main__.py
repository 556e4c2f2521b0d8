"""Runs the command line, as `python -m npvplan`."""

from npvplan.cli import main

if __name__ == "__main__":
    main(prog_name="npvplan")
