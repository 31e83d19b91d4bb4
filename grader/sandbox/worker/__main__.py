"""Started by `grader.sandbox`: with a role and its socket, or without them as one student's process."""

import gc
import sys

match sys.argv[1:]:
    case ["factory", descriptor]:
        gc.disable()  # imports leave little garbage, and each server turns it on again
        from grader.sandbox.worker.factory import make_servers

        make_servers(int(descriptor))
    case ["server", descriptor]:
        gc.disable()
        from grader.sandbox.worker import server

        server.prepare()
        server.serve_forks(int(descriptor))
    case _:
        from grader.sandbox.worker.standalone import serve_alone

        serve_alone()
