"""The three model APIs, as far as the agent CLIs need them: reading a request, and streaming a reply."""

import json
import re
import shlex
import uuid
from pathlib import Path
from typing import NamedTuple

TOKENS_IN, TOKENS_OUT = 100, 10


class Call(NamedTuple):
    tool: str
    arguments: dict | str
    namespace: str | None = None


def strings(value):
    """Every string in a JSON value."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [text for part in value for text in strings(part)]
    return [value] if isinstance(value, str) else []


def new_id(prefix):
    return f"{prefix}_{uuid.uuid4().hex}"


def question_of(text, labels, several=False, *, key):
    options = [{"label": label, "description": f"About {label}"} for label in labels]
    return {"question": text, "header": "Header", "options": options, key: several}


class Wire:
    """One request. `items` is its conversation, oldest first."""

    items_key = "messages"

    def __init__(self, body):
        self.body = body
        self.items = body.get(self.items_key, [])

    def is_reply(self, item):
        return item.get("role") == "assistant"

    def is_aside(self):
        """Whether the host asks for itself, as for a title."""
        return not self.body.get("tools")

    def told(self):
        """All that the model was told, leaving out what it said itself."""
        return "\n".join(strings([item for item in self.items if not self.is_reply(item)]))

    def folder(self):
        """Where the agent says that it works."""
        return Path(re.search(r"(?:[Ww]orking directory: |<cwd>)([^\n<]+)", "\n".join(strings(self.body)))[1])

    def news(self):
        """What the model was told since it last spoke."""
        last = max((at for at, item in enumerate(self.items) if self.is_reply(item)), default=-1)
        return "\n".join(strings([item.get("content") or item.get("output") for item in self.items[last + 1 :]]))


class Messages(Wire):
    """Anthropic's, for Claude Code."""

    def shell(self, command):
        return Call("Bash", {"command": command, "description": "A step"})

    def read(self, path):
        return Call("Read", {"file_path": str(path), "limit": 50})

    def write(self, path, text):
        return Call("Write", {"file_path": str(path), "content": text})

    def launch(self, name, prompt):
        return Call("Agent", {"description": name, "prompt": prompt})

    def ask(self, *questions):
        return Call("AskUserQuestion", {"questions": [question_of(*it, key="multiSelect") for it in questions]})

    def answer(self, value):
        return Call("StructuredOutput", value)

    def events(self, reply):
        usage = {"input_tokens": TOKENS_IN, "output_tokens": TOKENS_OUT}
        message = {"id": new_id("msg"), "type": "message", "role": "assistant", "model": self.body["model"]}
        yield {"type": "message_start", "message": {**message, "content": [], "usage": usage}}
        for index, part in enumerate(reply):
            if isinstance(part, Call):
                block = {"type": "tool_use", "id": new_id("toolu"), "name": part.tool, "input": {}}
                delta = {"type": "input_json_delta", "partial_json": json.dumps(part.arguments)}
            else:
                block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": part}
            yield {"type": "content_block_start", "index": index, "content_block": block}
            yield {"type": "content_block_delta", "index": index, "delta": delta}
            yield {"type": "content_block_stop", "index": index}
        reason = "tool_use" if isinstance(reply[-1], Call) else "end_turn"
        yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
        yield {"type": "message_stop"}


class Responses(Wire):
    """OpenAI's, for Codex, whose current models call tools from JavaScript."""

    items_key = "input"

    def is_reply(self, item):
        return item.get("role") == "assistant" or item.get("type") in ("function_call", "custom_tool_call")

    def is_aside(self):
        return "single-line task title" in self.news()

    def shell(self, command, **more):
        arguments = json.dumps({"cmd": command, "yield_time_ms": 30_000, **more})
        script = f"const r = await tools.exec_command({arguments}); text(r.output)"
        return Call("exec", f'// @exec: {{"yield_time_ms": 240000}}\n{script}')

    def read(self, path):
        return self.shell(f"head -50 {shlex.quote(str(path))}")

    def write(self, path, text):
        lines = "".join(f"+{line}\n" for line in text.splitlines())
        patch = f"*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch"
        return Call("exec", f"text(await tools.apply_patch({json.dumps(patch)}))")

    def launch(self, name, prompt):
        return Call("spawn_agent", {"task_name": name, "message": prompt, "fork_turns": "none"}, "collaboration")

    def ask(self, *questions):
        return Call("request_user_input_async", {"questions": [{"title": it[0], "options": it[1]} for it in questions]})

    def answer(self, value):
        return json.dumps(value)

    def events(self, reply):
        response = {"id": new_id("resp")}
        yield {"type": "response.created", "response": response}
        for part in reply:
            yield {"type": "response.output_item.done", "item": self.item(part)}
        usage = {"input_tokens": TOKENS_IN, "output_tokens": TOKENS_OUT, "total_tokens": TOKENS_IN + TOKENS_OUT}
        yield {"type": "response.completed", "response": {**response, "usage": usage}}

    def item(self, part):
        if not isinstance(part, Call):
            content = [{"type": "output_text", "text": part}]
            return {"type": "message", "id": new_id("msg"), "role": "assistant", "content": content}
        call = {"call_id": new_id("call"), "name": part.tool, "namespace": part.namespace}
        if isinstance(part.arguments, str):
            return {**call, "type": "custom_tool_call", "input": part.arguments}
        return {**call, "type": "function_call", "arguments": json.dumps(part.arguments)}


class Chat(Wire):
    """Chat completions, for OpenCode."""

    def shell(self, command):
        return Call("bash", {"command": command, "description": "A step"})

    def read(self, path):
        return Call("read", {"filePath": str(path), "limit": 50})

    def write(self, path, text):
        return Call("write", {"filePath": str(path), "content": text})

    def launch(self, name, prompt):
        return Call("task", {"description": name, "prompt": prompt, "subagent_type": "general"})

    def ask(self, *questions):
        return Call("question", {"questions": [question_of(*it, key="multiple") for it in questions]})

    def answer(self, value):
        return f"```json\n{json.dumps(value)}\n```"

    def events(self, reply):
        chunk = {"id": new_id("chat"), "object": "chat.completion.chunk", "model": self.body["model"]}
        for index, part in enumerate(reply):
            delta = {"content": part}
            if isinstance(part, Call):
                function = {"name": part.tool, "arguments": json.dumps(part.arguments)}
                call = {"index": index, "id": new_id("call"), "type": "function", "function": function}
                delta = {"tool_calls": [call]}
            yield {**chunk, "choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]}
        reason = "tool_calls" if isinstance(reply[-1], Call) else "stop"
        usage = {"prompt_tokens": TOKENS_IN, "completion_tokens": TOKENS_OUT, "total_tokens": TOKENS_IN + TOKENS_OUT}
        yield {**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": reason}], "usage": usage}


WIRES = {"/v1/messages": Messages, "/v1/responses": Responses, "/v1/chat/completions": Chat}
