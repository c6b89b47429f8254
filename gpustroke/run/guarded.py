"""Dask's scheduler and worker, closed to other accounts on the side that TLS does not cover: their HTTP servers."""

import secrets
from typing import Any

from distributed import Client, Scheduler, Worker
from tornado import routing, web

_REFUSAL = "This dashboard is private. Open the address that `gpustroke analyze` printed, with its token.\n"


class GuardedWorker(Worker):
    def start_http_server(self, *arguments: Any, **options: Any) -> None:
        """The scheduler's dashboard shows all that a worker's own would."""


class GuardedScheduler(Scheduler):
    """Its dashboard answers only a browser that has shown the token, and is loaded on that first visit."""

    def __init__(self, **options: Any) -> None:
        self.dashboard_token = secrets.token_urlsafe(24)
        self._has_dashboard = False
        super().__init__(**options, dashboard=False)

    def start_http_server(self, *arguments: Any, **options: Any) -> None:
        super().start_http_server(*arguments, **options)
        # The event loop has not run since the port was opened, so no request gets in before this.
        self.http_server.request_callback = _Gate(self)

    def load_dashboard(self) -> None:
        if not self._has_dashboard:
            from distributed.dashboard.scheduler import connect

            self._has_dashboard = True
            connect(self.http_application, self.http_server, self, prefix="/")


class _Gate(routing.Router):
    """The token comes in the address once, and then in a cookie, as with Jupyter."""

    def __init__(self, scheduler: GuardedScheduler) -> None:
        self.scheduler = scheduler
        # A browser keeps one set of cookies for all ports of a host.
        self.cookie = f"gpustroke-dashboard-{scheduler.http_server.port}"
        self.door = web.Application([(".*", _Door, {"gate": self})], log_function=lambda handler: None)

    def admits(self, token: str) -> bool:
        return secrets.compare_digest(token.encode(), self.scheduler.dashboard_token.encode())

    def find_handler(self, request: Any, **options: Any) -> Any:
        cookie = request.cookies.get(self.cookie)
        if cookie is None or not self.admits(cookie.value):
            return self.door.find_handler(request, **options)
        self.scheduler.load_dashboard()
        return self.scheduler.http_application.find_handler(request, **options)


class _Door(web.RequestHandler):
    def initialize(self, gate: _Gate) -> None:
        self.gate = gate

    def prepare(self) -> None:
        token = self.get_query_argument("token", "")
        if self.gate.admits(token):
            self.set_cookie(self.gate.cookie, token, httponly=True, samesite="Lax")
            self.redirect("/status")
        else:
            self.set_status(403)
            self.set_header("Content-Type", "text/plain")
            self.finish(_REFUSAL)


def private_dashboard_link(client: Client) -> str:
    """With the token, if the scheduler wants one. It is for the user's eyes, and for no file that others can read."""
    token = client.run_on_scheduler(_dashboard_token)
    return f"{client.dashboard_link}?token={token}" if token else client.dashboard_link


def _dashboard_token(dask_scheduler: Scheduler) -> str | None:
    return dask_scheduler.dashboard_token if isinstance(dask_scheduler, GuardedScheduler) else None
