"""The HTTP side: tokens, paging, redirects, git's own protocol, and faults on demand."""

import base64
import json
import os
import subprocess
import threading
import traceback
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from tests.support.fake_github import graph, spec
from tests.support.fake_github.rest import ROUTES, Call, Page, Redirect
from tests.support.fake_github.state import REPOSITORY, Refusal, State, by_id, public

FAULTS = {
    "500": (500, {"message": "Server Error"}, {}),
    "403": (403, {"message": "Resource not accessible by integration"}, {}),
    "forbidden": (200, {"data": None, "errors": [{"type": "FORBIDDEN", "message": "Resource not accessible"}]}, {}),
    "404": (404, {"message": "Not Found"}, {}),
    "rate limit": (403, {"message": "You have exceeded a secondary rate limit"}, {"Retry-After": "0"}),
    "quota spent": (429, {"message": "API rate limit exceeded"}, {"Retry-After": "3000"}),
    "graphql limit": (200, {"errors": [{"type": "RATE_LIMITED", "message": "Slow down"}]}, {"Retry-After": "7"}),
    "dropped": None,
}
ANSWER_LOST = "answer lost"
"""The request takes effect, and then the connection drops."""


class Server(ThreadingHTTPServer):
    """Serves the API under `/api/v3`, as Enterprise Server does."""

    def __init__(self, git_folder):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.git_folder = git_folder
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.state = State()
        self.requests = []
        """Each API request so far, as `VERB path`, without the repository's own prefix."""
        self.mistakes = []
        """Requests that GitHub's description forbids, and leaks of the token. Any of them fails the test."""
        self.before = lambda request: None
        """Sees each API request first. It may change the state, and may name a fault."""
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def handle_any(self):
        address = urlsplit(self.path)
        self.route, self.query = address.path, dict(parse_qsl(address.query))
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        try:
            if self.route.startswith("/api/"):
                answer = self.api()
            else:
                answer = self.storage() if self.route.startswith("/storage/") else self.git(address.query)
        except Refusal as refusal:
            answer = refusal.status, {"message": refusal.message}, {}
        except Exception:
            self.server.mistakes.append(traceback.format_exc())
            answer = FAULTS["500"]
        if answer:
            self.reply(*answer)

    do_GET = do_POST = do_PATCH = do_DELETE = handle_any

    def log_message(self, *arguments):
        pass

    def reply(self, status, data, headers):
        body = data if isinstance(data, bytes) else json.dumps(public(data)).encode()
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def api(self):
        request = f"{self.command} {self.route.removeprefix('/api').removeprefix('/v3')}"
        self.server.requests.append(request.replace(f"/repos/{REPOSITORY}/", "").replace(" /graphql", " graphql"))
        fault = self.server.before(self.server.requests[-1])
        if fault in FAULTS:
            return FAULTS[fault]
        token = self.server.state.tokens.get(self.headers.get("Authorization", "").rpartition(" ")[2])
        if not token:
            raise Refusal(401, "Bad credentials")
        body = json.loads(self.body or "null")
        if self.route == "/api/graphql":
            answer = 200, graph.answer(self.server.state, token, body), {}
        else:
            answer = self.rest(token, body)
        return None if fault == ANSWER_LOST else answer

    def rest(self, token, body):
        for verb, pattern, template, permission, handler in ROUTES:
            if verb == self.command and (match := pattern.fullmatch(self.route.removeprefix("/api/v3"))):
                assert spec.violations(verb, template, self.query, body) == [], self.path
                if permission and permission not in token.writes:
                    return FAULTS["403"]
                owner, name, *arguments = map(unquote, match.groups())
                return self.shaped(
                    handler(Call(self.server.state, token, f"{owner}/{name}", self.query, body), *arguments)
                )
        raise AssertionError(f"no such operation: {self.command} {self.path}")

    def shaped(self, data):
        if isinstance(data, Redirect):
            return 302, b"", {"Location": self.server.url + data.path}
        if not isinstance(data, Page):
            return (204, b"", {}) if data is None else (201 if self.command == "POST" else 200, data, {})
        size, page = min(int(self.query.get("per_page", 30)), 100), int(self.query.get("page", 1))
        items = data.items[(page - 1) * size : page * size]
        link = f'<{self.server.url}{self.route}?{urlencode({**self.query, "page": page + 1})}>; rel="next"'
        headers = {"Link": link} if page * size < len(data.items) else {}
        return 200, {"total_count": len(data.items), data.key: items} if data.key else items, headers

    def storage(self):
        assert "Authorization" not in self.headers, "the token followed a redirect"
        return 200, by_id(self.server.state.artifacts, self.route.rpartition("/")[2])["_zip"], {}

    def git(self, query):
        """A private repository, served by git's own CGI program."""
        credentials = base64.b64decode(self.headers.get("Authorization", "").rpartition(" ")[2]).decode()
        if credentials.removeprefix("x-access-token:") not in self.server.state.tokens:
            return 401, b"", {"WWW-Authenticate": "Basic"}
        variables = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.server.git_folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "PATH_INFO": "/.git" + self.route.removeprefix(f"/{REPOSITORY}"),
            "QUERY_STRING": query,
            "REQUEST_METHOD": self.command,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        done = subprocess.run(["git", "http-backend"], input=self.body, env=variables, capture_output=True, check=False)
        head, _, body = done.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return int(headers.pop("Status", "200")[:3]), body, headers
