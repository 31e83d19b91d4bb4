"""The untrusted side of running. All of it shares a process with student code, so it holds no secret."""
