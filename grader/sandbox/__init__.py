"""Running student code. These modules are the trusted side; `worker` shares a process with that code."""
