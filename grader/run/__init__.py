"""The trusted side of running: starts student processes, holds them to their limits and talks to them."""
