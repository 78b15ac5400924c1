"""The parts of a trace that we read, in every version of it. Any of them can be absent."""

from typing import Annotated, Any

from msgspec import Meta, Raw, Struct, field

_LAST_MS = 253_402_300_799_999  # The end of the year 9999.
Moment = Annotated[int, Meta(ge=0, le=_LAST_MS)]


class Call(Struct):
    name: str | None = None
    function: "Call | None" = None


class Answer(Struct):
    """What a model gave back: one of `response_messages`, or a `prompt_response` that is JSON."""

    content: Any = None
    tool_invocation: Call | None = None
    tool_invocations: list[Call] | None = None
    usage: Any = None
    model: str | None = None


class Withheld(Struct):
    developer_name: str | None = None


class Update(Struct):
    variable_name: str
    variable_past_value: Any = None
    variable_new_value: Any = None


class Function(Struct):
    name: str = ""
    input: Any = None
    output: Any = None
    errors: Any = None
    error: Any = None


class Common(Struct, kw_only=True):
    """What any step can have, whatever its type."""

    start: Moment | None = field(default=None, name="startExecutionTime")
    end: Moment | None = field(default=None, name="endExecutionTime")
    errors: Any = None
    error: Any = None


class Unknown(Common):
    """All that can be assumed of a step whose type we do not know."""

    type: str


class _Movable(Common, kw_only=True):
    """Fields of a step, which a trace that was rebuilt from an evaluation keeps under `data`."""

    function: Function = field(default_factory=Function)
    message: str | None = None
    response_type: str | None = field(default=None, name="responseType")
    topic: str | None = None
    category: str | None = None
    reason: str | None = None
    messages_sent: Any = None
    tools_sent: list[str | Call] | None = None
    response_messages: list[Answer] | None = None
    available_functions: list[str | Call] | None = field(default=None, name="availableFunctions")
    adherence: str | None = field(default=None, name="instructionAdherence")
    resolution: str | None = field(default=None, name="taskResolution")
    related_agent: str | None = field(default=None, name="relatedAgentApiName")


class Data(_Movable):
    agent_name: str | None = None
    from_agent: str | None = None
    to_agent: str | None = None
    variable_values: dict[str, Any] | None = None
    variable_updates: list[Update] | None = None
    enabled_tools: list[str | Call] | None = None
    runtime_withheld_actions: list[str | Withheld] | None = None
    prompt_name: str | None = None
    prompt_content: Any = None
    prompt_response: Any = None
    utterance: str | None = None
    action: Any = None
    name: Any = None
    input: Any = None
    output: Any = None


class Step(_Movable):
    type: str
    data: Data = field(default_factory=Data)
    prompt_name: str | None = field(default=None, name="promptName")
    prompt_content: Any = field(default=None, name="promptContent")
    prompt_response: Any = field(default=None, name="promptResponse")

    def __post_init__(self) -> None:
        """Bring every form to the usual one, so that nothing else need know of the others."""
        data = self.data
        for name in _Movable.__struct_fields__:
            if getattr(self, name) is None:
                setattr(self, name, getattr(data, name))
        if self.message is None:
            self.message = data.utterance
        if self.type == "FunctionCallStep":
            self.type = "FunctionStep"
        if self.type == "FunctionStep" and not self.function.name:
            self.function = data.function
            if isinstance(action := data.action or data.name, str) and not data.function.name:
                self.function = Function(action, data.input, data.output)

    @property
    def failures(self) -> list[Any]:
        """Its errors, wherever it keeps them."""
        found = self.function.errors or self.function.error or self.errors or self.error
        if not found and self.type == "ErrorStep":
            found = self.message or self.reason or "The step failed"
        return found if isinstance(found, list) else [found] if found else []

    @property
    def is_question(self) -> bool:
        return self.type == "UserInputStep"

    @property
    def is_reply(self) -> bool:
        return self.type == "PlannerResponseStep"

    @property
    def is_check(self) -> bool:
        return self.type in ("ReasoningStep", "OutputEvaluationStep", "GuardrailsStep")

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
    """One plan: a turn, or two around a confirmation.

    Steps stay unparsed here, so that an unknown one can be kept as it came.
    """

    plan_id: str | None = None
    session_id: str | None = None
    topic: str | None = None
    plan: list[Raw] | None = None
