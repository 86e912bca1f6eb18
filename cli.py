"""Run dimbound from a checkout: `python cli.py --help`."""

from dimbound.commands.app import app, main

__all__ = ["app", "main"]

if __name__ == "__main__":
    main()
