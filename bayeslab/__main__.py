"""`python -m bayeslab` is the `bayeslab` command."""

from bayeslab.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
