"""A scripted OpenAI-compatible model on loopback."""

import json
import time
from contextlib import contextmanager
from dataclasses import dataclass, field

from ops_rca.config import Settings
from tests.support.proxies import serving

NAME = "openai/scripted"


@dataclass
class Reply:
    """A reply with more to it than its content."""

    content: object = ""
    status: int = 200
    finish_reason: str = "stop"
    tokens: int = 100
    delay: float = 0


@dataclass
class ScriptedModel:
    api_base: str = ""
    requests: list = field(default_factory=list)  # the JSON bodies, in order

    @property
    def prompts(self):
        return ["\n".join(message["content"] for message in body["messages"]) for body in self.requests]

    @property
    def environment(self):
        """With these variables, `--model NAME` reaches this server."""
        return {"OPS_RCA_MODEL__API_BASE": self.api_base}

    def settings(self, **model):
        return Settings(model={"name": NAME, "api_base": self.api_base, **model})


@contextmanager
def scripted_model(*script):
    """Each request gets the next reply, and the last one is repeated.

    A reply is text, a JSON value, a `Reply`, or a function from the request's JSON body to one of these.
    """
    model = ScriptedModel()

    def answer(request):
        model.requests.append(json.loads(request.body))
        reply = script[min(len(model.requests), len(script)) - 1]
        reply = reply(model.requests[-1]) if callable(reply) else reply
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        time.sleep(reply.delay)
        text = reply.content if isinstance(reply.content, str) else json.dumps(reply.content)
        if reply.status != 200:
            return reply.status, {"error": {"message": text or "scripted failure", "type": "error"}}
        choice = {"index": 0, "finish_reason": reply.finish_reason, "message": {"role": "assistant", "content": text}}
        usage = {"prompt_tokens": reply.tokens - 10, "completion_tokens": 10, "total_tokens": reply.tokens}
        head = {"id": "1", "object": "chat.completion", "created": 0, "model": model.requests[-1]["model"]}
        return 200, {**head, "choices": [choice], "usage": usage}

    with serving(answer) as front:
        model.api_base = f"{front.url}/v1"
        yield model
