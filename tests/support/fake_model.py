"""A model server on loopback. It speaks the Anthropic, OpenAI and Ollama protocols, and says what it is told to."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

ROUTES = {"/v1/messages": "anthropic", "/v1/chat/completions": "openai", "/api/chat": "ollama"}
_STOPS = {
    "anthropic": {"end": "end_turn", "length": "max_tokens", "refusal": "refusal"},
    "openai": {"end": "stop", "length": "length", "refusal": "content_filter"},
    "ollama": {"end": "stop", "length": "length", "refusal": "stop"},
}
OVERFLOW = {
    "anthropic": "prompt is too long: 250000 tokens > 200000 maximum",
    "openai": "This model's maximum context length is 128000 tokens.",
    "ollama": "the input length exceeds the context length",
}


@dataclass
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def provider(self):
        return ROUTES[self.path]

    @property
    def text(self):
        return "\n".join([self.body.get("system", ""), *(message["content"] for message in self.body["messages"])])

    def section(self, name):
        return re.search(rf"(?ms)^BEGIN {name} (\w+)\n(.*)\nEND {name} \1$", self.text)[2]

    @property
    def criteria(self):
        return dict(line.split(": ", 1) for line in self.section("criteria").split("\n"))

    @property
    def change(self):
        return self.section("(?:one part of the )?change")

    @property
    def added(self):
        return [line[1:] for line in self.change.split("\n") if line.startswith("+") and line[1:].strip()]


@dataclass
class Text:
    """A reply with the status 200."""

    text: str
    stop: str = "end"
    thinking: str = ""
    tokens_in: int | None = None
    tokens_out: int = 50
    cache_writes: int = 0
    streams: bool = True
    """False for a server that answers in one piece whatever it is asked."""
    edit_events: Callable = list

    def body(self, request):
        provider, model = request.provider, request.body["model"]
        stop = _STOPS[provider][self.stop]
        tokens_in = len(request.text) // 4 if self.tokens_in is None else self.tokens_in
        if provider == "anthropic":
            content = [{"type": "thinking", "thinking": self.thinking, "signature": "s"}] * bool(self.thinking)
            content += [{"type": "text", "text": self.text}] * bool(self.text)
            cached = tokens_in // 2
            usage = {"input_tokens": tokens_in - cached - self.cache_writes, "cache_read_input_tokens": cached}
            usage["cache_creation_input_tokens"] = self.cache_writes
            about = {"id": "msg_1", "type": "message", "role": "assistant", "model": model, "stop_reason": stop}
            return {**about, "content": content, "usage": usage | {"output_tokens": self.tokens_out}}
        if provider == "openai":
            message = {"role": "assistant", "content": self.text or None, "reasoning_content": self.thinking}
            usage = {"prompt_tokens": tokens_in, "completion_tokens": self.tokens_out}
            about = {"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": model}
            choices = [{"index": 0, "message": message, "finish_reason": stop}]
            usage |= {"total_tokens": sum(usage.values())}
            usage |= {"prompt_tokens_details": {"cache_write_tokens": self.cache_writes}}
            return {**about, "choices": choices, "usage": usage}
        message = {"role": "assistant", "content": self.text, "thinking": self.thinking}
        counts = {"prompt_eval_count": tokens_in, "eval_count": self.tokens_out}
        return {"model": model, "message": message, "done": True, "done_reason": stop, **counts}

    def events(self, request):
        """The same reply as a stream, with its text in two pieces."""
        whole, halves = self.body(request), (self.text[:5], self.text[5:])
        if request.provider == "anthropic":
            start = whole | {"content": [], "stop_reason": None, "usage": whole["usage"] | {"output_tokens": 1}}
            yield {"type": "message_start", "message": start}
            for index, block in enumerate(whole["content"]):
                kind = block["type"]
                yield {"type": "content_block_start", "index": index, "content_block": block | {kind: ""}}
                for piece in halves if kind == "text" else [self.thinking]:
                    yield {
                        "type": "content_block_delta",
                        "index": index,
                        "delta": {"type": f"{kind}_delta", kind: piece},
                    }
                yield {"type": "content_block_stop", "index": index}
            counts = {"output_tokens": self.tokens_out, "input_tokens": None}
            yield {"type": "message_delta", "delta": {"stop_reason": whole["stop_reason"]}, "usage": counts}
            yield {"type": "message_stop"}
        elif request.provider == "openai":
            about = whole | {"object": "chat.completion.chunk", "usage": None}
            for delta in ({"role": "assistant", "reasoning_content": self.thinking}, *({"content": h} for h in halves)):
                yield about | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
            yield about | {
                "choices": [{"index": 0, "delta": {}, "finish_reason": whole["choices"][0]["finish_reason"]}]
            }
            yield about | {"choices": [], "usage": whole["usage"]}
        else:
            for piece in ({"thinking": self.thinking}, *({"content": half} for half in halves)):
                yield {"model": whole["model"], "message": {"role": "assistant", **piece}, "done": False}
            yield whole | {"message": {"role": "assistant", "content": ""}}

    def stream(self, request):
        """The content type and the bytes of the stream."""
        events = self.edit_events(list(self.events(request)))
        if request.provider == "ollama":
            return "application/x-ndjson", "".join(f"{json.dumps(event)}\n" for event in events).encode()
        if request.provider == "openai":
            lines = [f"data: {data}\n\n" for data in (*map(json.dumps, events), "[DONE]")]
        else:
            lines = [f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events]
        return "text/event-stream; charset=utf-8", "".join([": still here\n\n", *lines]).encode()


@dataclass
class Error:
    status: int
    message: str = "something went wrong"
    headers: dict = field(default_factory=dict)

    def body(self, request):
        if request.provider == "ollama":
            return {"error": self.message}
        return {"type": "error", "error": {"type": "api_error", "message": self.message}}


HANG, DRIP, HANG_UP = "hang", "drip", "hang up"


def answer(word="met", quote="", condition="", observed="The code does so."):
    return {"expected": "It holds.", "quote": quote, "observed": observed, "answer": word, "condition": condition}


def says(word="met", quote=None, condition="", observed="The code does so.", **reply):
    """The same answer on every criterion. By default it quotes the first added line that it was sent."""

    def respond(request):
        said = answer(word, request.added[0] if quote is None else quote, condition, observed)
        return Text(json.dumps(dict.fromkeys(request.criteria, said)), **reply)

    return respond


class FakeModel:
    """Use it in a `with` block. `replies(...)` sets what it says, in turn; the last one repeats."""

    def __init__(self):
        self.requests = []
        self.closing = Event()
        self._script = [says("met")]
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def replies(self, *script):
        self._script = list(script)

    def reply_to(self, request):
        self.requests.append(request)
        step = self._script.pop(0) if len(self._script) > 1 else self._script[0]
        return step(request) if callable(step) else step


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        model, headers = self.server.model, {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.path, headers, json.loads(self.rfile.read(int(headers["content-length"]))))
        reply = model.reply_to(request)
        with suppress(OSError):  # the client may have given up
            if reply == HANG:
                model.closing.wait()
            elif reply == DRIP:
                self._start(200, {"Content-Length": 1 << 20})
                while not model.closing.wait(0.02):
                    self.wfile.write(b" ")
            elif isinstance(reply, Text) and reply.streams and request.body.get("stream"):
                kind, data = reply.stream(request)
                self._start(200, {"Content-Type": kind, "Content-Length": len(data)})
                self.wfile.write(data)
            elif reply != HANG_UP:
                data = reply if isinstance(reply, bytes) else json.dumps(reply.body(request)).encode()
                self._start(
                    getattr(reply, "status", 200), getattr(reply, "headers", {}) | {"Content-Length": len(data)}
                )
                self.wfile.write(data)

    def _start(self, status, headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *arguments):
        pass
