"""The parts of a trace that we read, in every version of it. Any of them can be absent."""

from typing import Annotated, Any

from msgspec import Meta, Raw, Struct, field

_LAST_MS = 253_402_300_799_999  # The end of the year 9999.
Moment = Annotated[int, Meta(ge=0, le=_LAST_MS)]


class Call(Struct):
    name: str | None = None
    function: "Call | None" = None


class Usage(Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None


class Answer(Struct):
    """What a model gave back: one of `response_messages`, or a `prompt_response` that is JSON."""

    content: Any = None
    tool_invocation: Call | None = None
    tool_invocations: list[Call] | None = None
    usage: Usage | None = None
    model: str | None = None


class Withheld(Struct):
    developer_name: str | None = None


class Update(Struct):
    variable_name: str
    variable_past_value: Any = None
    variable_new_value: Any = None


class Data(Struct):
    agent_name: str | None = None
    to_agent: str | None = None
    variable_values: dict[str, Any] | None = None
    variable_updates: list[Update] | None = None
    enabled_tools: list[str | Call] | None = None
    runtime_withheld_actions: list[str | Withheld] | None = None
    prompt_name: str | None = None
    prompt_content: Any = None
    prompt_response: Any = None


class Function(Struct):
    name: str = ""
    input: Any = None
    output: Any = None
    errors: list[Any] | None = None


class Timed(Struct):
    """All that can be assumed of a step whose type we do not know."""

    type: str
    start: Moment | None = field(default=None, name="startExecutionTime")
    end: Moment | None = field(default=None, name="endExecutionTime")


class Step(Timed):
    data: Data = field(default_factory=Data)
    function: Function = field(default_factory=Function)
    message: str | None = None
    topic: str | None = None
    category: str | None = None
    reason: str | None = None
    messages_sent: Any = None
    tools_sent: list[str | Call] | None = None
    response_messages: list[Answer] | None = None
    prompt_name: str | None = field(default=None, name="promptName")
    prompt_content: Any = field(default=None, name="promptContent")
    prompt_response: Any = field(default=None, name="promptResponse")
    available_functions: list[str | Call] | None = field(default=None, name="availableFunctions")
    adherence: str | None = field(default=None, name="instructionAdherence")
    resolution: str | None = field(default=None, name="taskResolution")
    related_agent: str | None = field(default=None, name="relatedAgentApiName")

    @property
    def is_model_call(self) -> bool:
        return self.type in ("LLMStep", "LLMExecutionStep")

    @property
    def is_action(self) -> bool:
        return self.type == "FunctionStep" and not self.function.name.startswith(_BOOKKEEPING)

    @property
    def topic_entered(self) -> str | None:
        if self.type == "TransitionStep":
            return self.data.to_agent
        return self.topic if self.type == "UpdateTopicStep" else None


_BOOKKEEPING = ("MCP Executor Context", "MCP Client Context", "MCP Register Tool")


class Trace(Struct, rename="camel"):
    """One turn. Steps stay unparsed here, so that an unknown one can be kept as it came."""

    plan_id: str | None = None
    session_id: str | None = None
    topic: str | None = None
    plan: list[Raw] | None = None
