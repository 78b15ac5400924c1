"""Metered usage, the moments and tags that carry Salesforce's scores, and retrieval quality."""

import re
from dataclasses import replace
from functools import partial

from stdm.catalog.model import Column, Kind, Link, Table
from stdm.catalog.tracing import PROVENANCE, ssot

ID, LABEL, TEXT, TIME, NUMBER = Kind.ID, Kind.LABEL, Kind.TEXT, Kind.TIME, Kind.NUMBER

HASHED_TAG_DLO = re.compile(r"AgentOpt_Tag_\w+__dll", re.IGNORECASE)
"""Each tag table has a second DLO of Salesforce's, whose name ends in a hash that varies by org."""

_plain = partial(ssot, prefix="")


def _pascal(*columns: Column) -> tuple[Column, ...]:
    """These tables' DLOs start their column names with a capital."""
    return tuple(replace(c, dlo=c.dlo[0].upper() + c.dlo[1:]) for c in (*columns, *PROVENANCE))


USAGE = Table(
    name="usage",
    description="One metered or unmetered use of an action, a prompt or an interaction.",
    dlo="AiAgentGenerativeAiUsage__dll",
    dmo="AiAgentGenerativeAiUsage_std__dlm",
    time="used_at",
    identity=("session_id", "unit_type", "used_at"),
    parents=(Link("interaction_id", "interactions"),),
    columns=(
        _plain("usage_id", ID, "Id", required=True),
        _plain("session_id", ID, "AiAgentSessionId", required=True),
        _plain("interaction_id", ID, "AiAgentInteractionId"),
        _plain("used_at", TIME, "Timestamp", required=True),
        _plain("unit_type", LABEL, "UnitTypeCode", required=True, marker=True),
        _plain("usage_type", LABEL, "UsageTypeCode", marker=True),
        _plain("quantity", NUMBER, "UsageQuantity", required=True),
        _plain("is_metered", LABEL, "IsMeteredIndicator", required=True, marker=True),
        _plain("is_billable", LABEL, "IsBillableIndicator"),
        _plain("skip_reason", LABEL, "MeteringSkipReasonCode"),
        _plain("agent_name", LABEL, "AgentDeveloperName"),
        _plain("tool_name", LABEL, "AiAgentToolName"),
        _plain("prompt_template", LABEL, "PromptTemplateDeveloperName"),
        _plain("model", LABEL, "GenAiGatewayModelName"),
        _plain("prompt_tokens", NUMBER, "PromptInputTokenCount"),
        _plain("completion_tokens", NUMBER, "PromptCompletionTokenCount"),
        _plain("total_tokens", NUMBER, "PromptTotalTokenCount"),
        _plain("data_source", LABEL, "DataSourceId", "DataSource"),
    ),
)

MOMENTS = Table(
    name="moments",
    description="One intent of a user, which can span several turns.",
    dlo="sfm_AiAgentMoment__dll",
    dmo="ssot__AiAgentMoment__dlm",
    time="started_at",
    identity=("session_id", "started_at"),
    columns=_pascal(
        ssot("moment_id", ID, "Id", required=True),
        ssot("session_id", ID, "AiAgentSessionId", required=True),
        ssot("agent_name", LABEL, "AiAgentApiName"),
        ssot("agent_version", LABEL, "AiAgentVersionApiName"),
        ssot("request_summary", TEXT, "RequestSummaryText", marker=True),
        ssot("response_summary", TEXT, "ResponseSummaryText", marker=True),
        ssot("started_at", TIME, "StartTimestamp", required=True),
        ssot("ended_at", TIME, "EndTimestamp"),
    ),
)

TAG_DEFINITIONS = Table(
    name="tag_definitions",
    description="A scorer, such as deflection, abandonment or quality.",
    dlo="sfm_AiAgentTagDefinition__dll",
    dmo="ssot__AiAgentTagDefinition__dlm",
    time="created_at",
    identity=("developer_name",),
    is_lookup=True,
    columns=_pascal(
        ssot("definition_id", ID, "Id", required=True),
        ssot("developer_name", LABEL, "DeveloperName", required=True),
        ssot("display_name", LABEL, "Name"),
        ssot("source_reference", LABEL, "SourceTagReferenceName", marker=True),
        ssot("tag_identifier", LABEL, "TagIdentifier", marker=True),
        ssot("data_type", LABEL, "DataType"),
        ssot("source_type", LABEL, "SourceType"),
        ssot("status", LABEL, "Status"),
        ssot("created_at", TIME, "CreatedDate"),
    ),
)

TAGS = Table(
    name="tags",
    description="One value that a scorer can give.",
    dlo="sfm_AiAgentTag__dll",
    dmo="ssot__AiAgentTag__dlm",
    time="created_at",
    identity=("definition_id", "value"),
    is_lookup=True,
    lookups=(Link("definition_id", "tag_definitions"),),
    columns=_pascal(
        ssot("tag_id", ID, "Id", required=True),
        ssot("definition_id", ID, "AiAgentTagDefinitionId", required=True),
        ssot("value", LABEL, "Value", required=True),
        ssot("is_active", LABEL, "IsActive"),
        ssot("is_fallback", LABEL, "IsFallback", marker=True),
        ssot("created_at", TIME, "CreatedDate"),
    ),
)

TAG_ASSOCIATIONS = Table(
    name="tag_associations",
    description="One score, given to a session or a moment.",
    dlo="sfm_AiAgentTagAssociation__dll",
    dmo="ssot__AiAgentTagAssociation__dlm",
    time="created_at",
    identity=("session_id", "tag_id", "created_at"),
    parents=(Link("moment_id", "moments"), Link("interaction_id", "interactions")),
    lookups=(Link("tag_id", "tags"),),
    columns=_pascal(
        ssot("association_id", ID, "Id", required=True),
        ssot("session_id", ID, "AiAgentSessionId"),
        ssot("moment_id", ID, "AiAgentMomentId"),
        ssot("interaction_id", ID, "AiAgentInteractionId"),
        ssot("tag_id", ID, "AiAgentTagId", required=True, marker=True),
        ssot("definition_association_id", ID, "AiAgentTagDefinitionAssociationId"),
        _plain("value", TEXT, "ValueText"),
        ssot("reason", TEXT, "AssociationReasonText", marker=True),
        ssot("is_passed", LABEL, "IsPassed"),
        ssot("created_at", TIME, "CreatedDate", required=True),
    ),
)


def _retriever(name: str, kind: Kind, dmo: str, *, required: bool = False) -> Column:
    return ssot(name, kind, dmo, dmo, required=required, marker=kind is NUMBER)


RETRIEVALS = Table(
    name="retrievals",
    description="How well one search of knowledge served the reply that was written from it.",
    dlo="AiRetrieverQualityMetric__dll",
    dmo="ssot__AiRetrieverQualityMetric__dlm",
    time="scored_at",
    identity=("request_id", "retriever", "scored_at"),
    # A step names the request too, so an org needs no audit data for these rows to find a session.
    parents=(Link("request_id", "requests"), Link("request_id", "steps", target="request_id")),
    columns=(
        ssot("retrieval_id", ID, "Id", required=True),
        _retriever("request_id", ID, "AiGatewayRequestId", required=True),
        _retriever("retriever", LABEL, "RetrieverApiName"),
        _retriever("faithfulness", NUMBER, "FaithfulnessRelevancyScoreNumber"),
        _retriever("answer_relevance", NUMBER, "AnswerRelevancyScoreNumber"),
        _retriever("context_precision", NUMBER, "ContextPrecisionScoreNumber"),
        _retriever("question", TEXT, "UserUtteranceText"),
        _retriever("answer", TEXT, "AgentGeneratedResponseText"),
        ssot("scored_at", TIME, "MetricCreatedTimestamp", required=True),
        ssot("data_source", LABEL, "DataSourceId", "DataSource"),
    ),
)
