"""rlgrade. An assignment's checks import from `grader.api`; docs/architecture.md maps the rest."""
