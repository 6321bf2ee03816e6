"""A scripted model that speaks the wire formats of Claude Code, Codex and Gemini CLI."""

from __future__ import annotations

import json
import os
import re
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, TextIO

Json = dict[str, Any]
Item = tuple[str, Any]  # ("call", id), ("result", dict) or ("text", str)

MARKER = re.compile(r"\[\[script:([\w-]+)\]\]")


def flatten(content: Any) -> str:
    """Return the text of a string or of a list of content blocks."""
    if isinstance(content, list):
        return "\n".join(block.get("text") or json.dumps(block) for block in content)
    return content if isinstance(content, str) else json.dumps(content)


def history(host: str, body: Json) -> Iterator[Item]:
    """Reduce a request in any of the three wire formats to one sequence."""
    if host == "claude":
        for message in body.get("messages", []):
            content = message["content"]
            for block in [{"type": "text", "text": content}] if isinstance(content, str) else content:
                if block["type"] == "tool_use":
                    yield "call", block["id"]
                elif block["type"] == "tool_result":
                    yield (
                        "result",
                        {"result": flatten(block.get("content", "")), "is_error": block.get("is_error", False)},
                    )
                elif block["type"] == "text" and message["role"] != "assistant":
                    yield "text", block["text"]
    elif host == "codex":
        for item in body.get("input", []):
            kind = item.get("type", "message")
            if kind.endswith("_call"):
                yield "call", item["call_id"]
            elif kind.endswith("_output"):
                yield "result", {"result": flatten(item.get("output", item.get("tools")))}
            elif kind.endswith("message") and item.get("role") != "assistant":
                yield "text", flatten(item["content"])
    else:
        for message in body.get("contents", []):
            for part in message.get("parts", []):
                if "functionCall" in part:
                    yield "call", part["functionCall"].get("id", "")
                elif "functionResponse" in part:
                    response = part["functionResponse"]["response"]
                    text = flatten(response.get("error", response.get("output")))
                    yield "result", {"result": text, "is_error": "error" in response}
                elif "text" in part and message["role"] == "user":
                    yield "text", part["text"]


def tool_names(tools: list[Json], prefix: str = "") -> Iterator[str]:
    """List the offered tools, opening Gemini groups and Codex namespaces."""
    for tool in tools:
        if "functionDeclarations" in tool:
            yield from tool_names(tool["functionDeclarations"])
        elif "tools" in tool:
            yield from tool_names(tool["tools"], f"{tool['name']}." if "name" in tool else "")
        else:
            yield prefix + str(tool.get("name") or tool.get("type"))


@dataclass
class Model:
    """The scripted model. Each script is one conversation."""

    host: str
    scripts: dict[str, list[Json]]
    log: TextIO | None
    tools: list[str] = field(default_factory=list)
    opening: list[str] = field(default_factory=list)
    told: dict[str, Json] = field(default_factory=dict)

    def advance(self, body: Json) -> tuple[str, Json | None]:
        """Record what the request says, and pick the next call, if any."""
        if self.log:
            print(json.dumps(body), file=self.log, flush=True)
        items = list(history(self.host, body))
        names = [name for kind, text in items if kind == "text" for name in MARKER.findall(text)]
        extra = [item for item in body.get("input", []) if item.get("type") == "additional_tools"]
        tools = list(tool_names(body.get("tools") or [t for item in extra for t in item["tools"]]))
        if not names or not tools:  # A side request: a title, a summary or a classifier.
            return "", None
        script, current, done = names[-1], None, 0
        if script == "main" and not self.tools:
            self.tools, self.opening = tools, [text for kind, text in items if kind == "text"]
        for kind, value in items:
            if kind == "call" and f"call_{script}_" in value:
                current = self.told[f"call_{script}_{done}"] = {"context": []}
                done += 1
            elif current is not None and kind == "result":
                current.update(value)
            elif current is not None and kind == "text":
                current["context"].append(value)
        calls = self.scripts.get(script, [])
        return f"call_{script}_{done}", calls[done] if done < len(calls) else None

    def report(self) -> list[Json]:
        """Every scripted call; `result` is null if no answer reached the model."""
        return [
            {"script": name, **call, "result": None, "context": [], **self.told.get(f"call_{name}_{i}", {})}
            for name, calls in self.scripts.items()
            for i, call in enumerate(calls)
        ]


def claude_reply(call_id: str, call: Json | None, model: str) -> tuple[Json, list[Json]]:
    """One Messages API answer, both whole and as stream events."""
    block: Json = {"type": "text", "text": "done"}
    start, delta = {**block, "text": ""}, {"type": "text_delta", "text": "done"}
    if call:
        block = {"type": "tool_use", "id": call_id, "name": call["tool"], "input": call["input"]}
        start, delta = {**block, "input": {}}, {"type": "input_json_delta", "partial_json": json.dumps(call["input"])}
    stop, usage = "tool_use" if call else "end_turn", {"input_tokens": 1, "output_tokens": 1}
    message = {
        "id": f"msg_{os.urandom(8).hex()}",
        "type": "message",
        "role": "assistant",
        "model": model,
        "usage": usage,
    }
    return {**message, "content": [block], "stop_reason": stop}, [
        {"type": "message_start", "message": {**message, "content": [], "stop_reason": None}},
        {"type": "content_block_start", "index": 0, "content_block": start},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    ]


def codex_reply(call_id: str, call: Json | None, model: str) -> tuple[Json, list[Json]]:
    """One Responses API answer. A string input means a free-form tool."""
    item: Json = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "done"}]}
    if call:
        namespace, _, name = call["tool"].rpartition(".")
        item = {"call_id": call_id, "name": name, **({"namespace": namespace} if namespace else {})}
        if isinstance(call["input"], str):
            item.update(type="custom_tool_call", input=call["input"])
        else:
            item.update(type="function_call", arguments=json.dumps(call["input"]))
    response = {"id": f"resp_{os.urandom(8).hex()}", "model": model}
    return {**response, "output": [item]}, [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    ]


def gemini_reply(call_id: str, call: Json | None, model: str) -> tuple[Json, list[Json]]:
    """One generateContent answer; the stream is that same object."""
    part = {"functionCall": {"id": call_id, "name": call["tool"], "args": call["input"]}} if call else {"text": "done"}
    answer = {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}
    return answer, [answer]


def serve(model: Model) -> str:
    """Start the mock in a background thread and return its base URL."""
    reply = {"claude": claude_reply, "codex": codex_reply, "gemini": gemini_reply}[model.host]
    lock = threading.Lock()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if "count" in self.path.lower():
                return self.send("application/json", '{"input_tokens": 1, "totalTokens": 1}')
            with lock:
                whole, events = reply(*model.advance(body), body.get("model", "mock"))
            if not body.get("stream") and "stream" not in self.path:
                return self.send("application/json", json.dumps(whole))
            frames = [(f"event: {e['type']}\n" if "type" in e else "") + f"data: {json.dumps(e)}\n\n" for e in events]
            return self.send("text/event-stream", "".join(frames))

        def send(self, content_type: str, text: str) -> None:
            self.send_response(200)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(text.encode())))
            self.end_headers()
            self.wfile.write(text.encode())

        def log_message(self, format: str, *args: Any) -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"
