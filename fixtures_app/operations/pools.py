"""The server's threads. However many uploads wait for a lock, pages still have their own."""

from typing import Any

from waitress.task import ThreadedTaskDispatcher

_THREADS = {"uploads": 4, "forms": 4, "reading": 6}


class Pools:
    """Stands in for waitress's one pool."""

    def __init__(self) -> None:
        self._pools = {name: ThreadedTaskDispatcher() for name in _THREADS}
        for name, pool in self._pools.items():
            pool.set_thread_count(_THREADS[name])

    def add_task(self, channel: Any) -> None:
        request = channel.requests[0]
        # A request that could not be parsed has neither a path nor a method.
        if getattr(request, "path", "").startswith("/api/"):
            name = "uploads"  # Even reading counts against the token's limit, which is a write.
        else:
            name = "forms" if getattr(request, "command", "") == "POST" else "reading"
        self._pools[name].add_task(channel)

    def shutdown(self) -> None:
        for pool in self._pools.values():
            pool.shutdown()
