"""Started by `grader.sandbox`: as a fork server with its settings, or without them as one student's process."""

import sys

if len(sys.argv) > 1:
    from grader.sandbox.worker.server import serve_forks

    serve_forks(sys.argv[1])
else:
    from grader.sandbox.worker.standalone import serve_alone

    serve_alone()
