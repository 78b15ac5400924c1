"""The five tables of the Session Tracing Data Model, and the values known in their columns."""

from stdm.catalog.model import Column, Kind, Link, Table

ID, LABEL, TEXT, TIME = Kind.ID, Kind.LABEL, Kind.TEXT, Kind.TIME


def ssot(
    name: str,
    kind: Kind,
    dmo: str,
    dlo: str | None = None,
    *,
    prefix: str = "ssot__",
    required: bool = False,
    marker: bool = False,
) -> Column:
    """A column of an `ssot__` DMO. Its DLO name is the DMO's in camel case unless given."""
    dlo = dlo or dmo[0].lower() + dmo[1:]
    alias = "std__NameInterfaceField__c" if dmo == "Name" else None
    return Column(name, kind, f"{dlo}__c", f"{prefix}{dmo}__c", None, required, marker, alias)


PROVENANCE = (
    ssot("org_id", ID, "ExternalSourceId", "orgId"),
    ssot("data_source", LABEL, "DataSourceId", "DataSource"),
    ssot("data_source_object", LABEL, "DataSourceObjectId", "DataSourceObject"),
    ssot("internal_organization", LABEL, "InternalOrganizationId", "InternalOrganization"),
)
_OWNER = (
    ssot("owner_id", ID, "SessionOwnerId"),
    ssot("owner_object", LABEL, "SessionOwnerObject"),
    ssot("individual_id", ID, "IndividualId"),
)

SESSIONS = Table(
    name="sessions",
    description="One conversation with an agent.",
    dlo="AiAgentSession__dll",
    dmo="ssot__AiAgentSession__dlm",
    is_core=True,
    time="started_at",
    identity=("started_at",),
    columns=(
        ssot("session_id", ID, "Id", required=True),
        ssot("started_at", TIME, "StartTimestamp", required=True),
        ssot("ended_at", TIME, "EndTimestamp"),
        ssot("end_type", LABEL, "AiAgentSessionEndType", "sessionEndType", marker=True),
        ssot("channel", LABEL, "AiAgentChannelType", "aiAgentChannelTypeId", marker=True),
        ssot("messaging_session_id", ID, "RelatedMessagingSessionId", "messagingSessionId"),
        ssot("voice_call_id", ID, "RelatedVoiceCallId", "voiceCallId"),
        ssot("previous_session_id", ID, "PreviousSessionId", marker=True),
        ssot("variables", TEXT, "VariableText", marker=True),
        *_OWNER,
        *PROVENANCE,
    ),
)

PARTICIPANTS = Table(
    name="participants",
    description="A user's or an agent's presence in a session. Some orgs repeat it for each turn.",
    dlo="AiAgentSessionParticipant__dll",
    dmo="ssot__AiAgentSessionParticipant__dlm",
    is_core=True,
    time="started_at",
    identity=("session_id", "role", "agent_name", "actor_id", "started_at"),
    columns=(
        ssot("participant_id", ID, "Id"),
        ssot("session_id", ID, "AiAgentSessionId", required=True),
        ssot("role", LABEL, "AiAgentSessionParticipantRole", required=True, marker=True),
        ssot("actor_id", ID, "ParticipantId"),
        ssot("actor_object", LABEL, "ParticipantObject"),
        ssot("agent_name", LABEL, "AiAgentApiName", required=True),
        ssot("agent_version", LABEL, "AiAgentVersionApiName"),
        ssot("agent_type", LABEL, "AiAgentType", "aiAgentTypeId"),
        ssot("agent_template", LABEL, "AiAgentTemplateApiName", marker=True),
        ssot("started_at", TIME, "StartTimestamp"),
        ssot("ended_at", TIME, "EndTimestamp"),
        ssot("attributes", TEXT, "ParticipantAttributeText", marker=True),
        ssot("individual_id", ID, "IndividualId"),
        *PROVENANCE,
    ),
)

INTERACTIONS = Table(
    name="interactions",
    description="One turn of a session, or its end.",
    dlo="AiAgentInteraction__dll",
    dmo="ssot__AiAgentInteraction__dlm",
    is_core=True,
    time="started_at",
    identity=("session_id", "interaction_type", "started_at"),
    columns=(
        ssot("interaction_id", ID, "Id", required=True),
        ssot("session_id", ID, "AiAgentSessionId", required=True),
        ssot(
            "interaction_type",
            LABEL,
            "AiAgentInteractionType",
            "aiAgentInteractionTypeId",
            required=True,
            marker=True,
        ),
        ssot("topic", LABEL, "TopicApiName", required=True),
        ssot("started_at", TIME, "StartTimestamp", required=True),
        ssot("ended_at", TIME, "EndTimestamp", required=True),
        ssot("previous_interaction_id", ID, "PrevInteractionId", marker=True),
        ssot("trace_id", ID, "TelemetryTraceId"),
        ssot("span_id", ID, "TelemetryTraceSpanId"),
        ssot("attributes", TEXT, "AttributeText"),
        *_OWNER,
        *PROVENANCE,
    ),
)

MESSAGES = Table(
    name="messages",
    description="Something that the user or the agent said.",
    dlo="AiAgentInteractionMessage__dll",
    dmo="ssot__AiAgentInteractionMessage__dlm",
    is_core=True,
    time="sent_at",
    identity=("interaction_id", "message_type", "sent_at"),
    parents=(Link("interaction_id", "interactions"),),
    columns=(
        ssot("message_id", ID, "Id", required=True),
        ssot("interaction_id", ID, "AiAgentInteractionId", required=True),
        ssot("session_id", ID, "AiAgentSessionId"),
        ssot("participant_id", ID, "AiAgentSessionParticipantId"),
        ssot(
            "message_type",
            LABEL,
            "AiAgentInteractionMessageType",
            "aiAgentInteractionMessageTypeId",
            required=True,
            marker=True,
        ),
        ssot(
            "content_type",
            LABEL,
            "AiAgentInteractionMsgContentType",
            "aiAgentInteractionMsgContentTypeId",
            marker=True,
        ),
        ssot("content", TEXT, "ContentText"),
        ssot("sent_at", TIME, "MessageSentTimestamp", required=True, marker=True),
        ssot("started_at", TIME, "MessageStartTimestamp", prefix=""),
        ssot("ended_at", TIME, "MessageEndTimestamp", prefix=""),
        ssot("modality", LABEL, "Modality", prefix=""),
        ssot("parent_message_id", ID, "ParentMessageId"),
        *_OWNER,
        *PROVENANCE,
    ),
)

STEPS = Table(
    name="steps",
    description="One thing that the agent did in a turn: route, call a model, run an action.",
    dlo="AiAgentInteractionStep__dll",
    dmo="ssot__AiAgentInteractionStep__dlm",
    is_core=True,
    time="started_at",
    identity=("interaction_id", "step_type", "step_name", "started_at"),
    parents=(Link("interaction_id", "interactions"),),
    owns=(
        Link("request_id", "requests"),
        Link("response_id", "responses"),
        Link("generation_id", "generations"),
    ),
    columns=(
        ssot("step_id", ID, "Id", required=True),
        ssot("interaction_id", ID, "AiAgentInteractionId", required=True),
        ssot(
            "step_type",
            LABEL,
            "AiAgentInteractionStepType",
            "aiAgentInteractionStepTypeId",
            required=True,
            marker=True,
        ),
        ssot("step_name", LABEL, "Name", required=True),
        ssot("sub_type", LABEL, "SubType", prefix=""),
        ssot("input", TEXT, "InputValueText", marker=True),
        ssot("output", TEXT, "OutputValueText", marker=True),
        ssot("variables_before", TEXT, "PreStepVariableText", marker=True),
        ssot("variables_after", TEXT, "PostStepVariableText", marker=True),
        ssot("error", TEXT, "ErrorMessageText", required=True),
        ssot("generation_id", ID, "GenerationId"),
        ssot("request_id", ID, "GenAiGatewayRequestId", "generationRequestId"),
        ssot("response_id", ID, "GenAiGatewayResponseId", "generationResponseId"),
        ssot("started_at", TIME, "StartTimestamp", required=True),
        ssot("ended_at", TIME, "EndTimestamp"),
        ssot("previous_step_id", ID, "PrevStepId", marker=True),
        ssot("attributes", TEXT, "AttributeText"),
        ssot("span_id", ID, "TelemetryTraceSpanId"),
        *PROVENANCE,
    ),
)


ACTION_TYPES = ("ACTION_STEP", "FunctionStep")
END_REASONS = (
    *("CLOSED_TRANSFERRED", "CLOSED_USER_REQUEST", "CLOSED_ACTION", "EXPIRED"),
    *("USER_ENDED", "AGENT_ENDED", "ESCALATED", "TRANSFERRED", "TIMEOUT"),
)
RUNTIME_VARIABLE = r"AgentScriptInternal_.*|__.*__|\$System\..*"
"""The whole name of a variable that the runtime keeps for itself."""

KEYWORDS: dict[tuple[str, str], tuple[str, ...]] = {
    ("participants", "role"): ("USER", "AGENT"),
    ("interactions", "interaction_type"): ("TURN", "SESSION_END"),
    ("messages", "message_type"): ("Input", "Output"),
    ("steps", "step_type"): (
        *ACTION_TYPES,
        *("LLM_STEP", "TOPIC_STEP", "TRUST_GUARDRAILS_STEP", "VARIABLE_UPDATE_STEP", "SESSION_END"),
        *("CLASSIFIER_STEP", "INTERRUPT_STEP", "RELATED_AGENT_STEP", "PLATFORM_ACTION_STEP"),
        *("UserInputStep", "LLMExecutionStep"),
        *("LLM_REASONING_STEP", "TRANSITION_STEP", "TOPIC_CLASSIFICATION_STEP"),
    ),
}
"""By table and column."""
