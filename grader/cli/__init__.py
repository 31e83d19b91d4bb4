"""One module for each subcommand. They import the stages only when run, so that `--help` is quick."""
