"""The Einstein audit and feedback tables, under their legacy and their standard names."""

from stdm.catalog.model import Column, Kind, Link, Table

ID, LABEL, TEXT, TIME, NUMBER = Kind.ID, Kind.LABEL, Kind.TEXT, Kind.TIME, Kind.NUMBER


def _column(
    name: str,
    kind: Kind,
    legacy: str,
    standard: str,
    *,
    required: bool = False,
    marker: bool = False,
) -> Column:
    """A legacy DMO's columns have the names of its DLO's."""
    return Column(name, kind, f"{legacy}__c", f"{legacy}__c", f"{standard}__c", required, marker)


def _table(
    name: str,
    description: str,
    legacy: str,
    standard: str,
    columns: tuple[Column, ...],
    parents: tuple[Link, ...] = (),
) -> Table:
    """The key comes first in `columns`, and the parent's key second."""
    return Table(
        name=name,
        description=description,
        dlo=f"{legacy}__dll",
        dmo=f"{legacy}__dlm",
        standard=f"{standard}_std__dlm",
        time="logged_at",
        identity=(columns[1].name, "logged_at"),
        parents=parents,
        columns=(
            *columns,
            _column("logged_at", TIME, "timestamp", "CreatedDate", required=True),
            _column("cloud", LABEL, "cloud", "BillToCloudIdentifier"),
            _column("org_id", ID, "orgId", "ExternalSourceId"),
        ),
    )


def _via_generation(column: str) -> tuple[Link, Link]:
    """A step that names the generation leads to the session when the audit chain has a gap."""
    return Link(column, "generations"), Link(column, "steps", target="generation_id")


_FEATURE = _column("feature", LABEL, "feature", "AiApplicationFeatureName")
_APP = _column("app_type", LABEL, "appType", "AiApplicationName")
_GROUP = _column("group_id", ID, "generationGroupId", "GenerationGroupIdentifier")
_USER = _column("user_id", ID, "userId", "CreatedById")

REQUESTS = _table(
    "requests",
    "One call to a model through the Einstein gateway.",
    "GenAIGatewayRequest",
    "GenAiGatewayRequest",
    (
        _column("request_id", ID, "gatewayRequestId", "Id", required=True),
        _column("session_id", ID, "sessionId", "FeatureSessionIdentifier", required=True),
        _column("model", LABEL, "model", "AiModelName"),
        _column("provider", LABEL, "provider", "AiProviderName"),
        _column("prompt_template", LABEL, "promptTemplateDevName", "AiPromptTemplateName"),
        _column("prompt_version", LABEL, "promptTemplateVersionNo", "AiPromptVersionName"),
        _column("prompt", TEXT, "prompt", "PromptText"),
        _column("masked_prompt", TEXT, "maskedPrompt", "MaskedPromptText", marker=True),
        _column("parameters", TEXT, "parameters", "ModelParametersText"),
        _column("stop_sequences", TEXT, "stopSequences", "GenerationStoppingStringText"),
        _column("prompt_tokens", NUMBER, "promptTokens", "PromptTokenCount"),
        _column("completion_tokens", NUMBER, "completionTokens", "CompletionTokenCount"),
        _column("total_tokens", NUMBER, "totalTokens", "TotalTokenCount"),
        _column("bot_version_id", ID, "botVersionId", "BotVersionIdentifier", marker=True),
        _column("planner_id", ID, "plannerId", "AiPlannerIdentifier", marker=True),
        _column("temperature", LABEL, "temperature", "GenerationResponseVarianceNumber"),
        _column("frequency_penalty", LABEL, "frequencyPenalty", "FrequencyPenaltyNumber"),
        _column("presence_penalty", LABEL, "presencePenalty", "PresencePenaltyNumber"),
        _column("generation_count", LABEL, "numGenerations", "ExpectedGenerationCount"),
        _column("scores_input", LABEL, "enableInputSafetyScoring", "IsInputSafetyScoringEnabled"),
        _column(
            "scores_output", LABEL, "enableOutputSafetyScoring", "IsOutputSafetyScoringEnabled"
        ),
        _column("masks_pii", LABEL, "enablePiiMasking", "IsPiiMaskingEnabled", marker=True),
        _GROUP,
        _USER,
        _FEATURE,
        _APP,
    ),
)

REQUEST_TAGS = _table(
    "request_tags",
    "One named value on a request, such as its agent or what the user said.",
    "GenAIGatewayRequestTag",
    "GenAiGatewayRequestTag",
    (
        _column("request_tag_id", ID, "id", "Id", required=True),
        _column("request_id", ID, "parent", "AiGatewayRequestId", required=True),
        _column("tag", LABEL, "tag", "TagText", required=True),
        _column("value", TEXT, "tagValue", "TagValueText", marker=True),
    ),
    (Link("request_id", "requests"),),
)

RESPONSES = _table(
    "responses",
    "The gateway's answer to a request.",
    "GenAIGatewayResponse",
    "GenAiGatewayResponse",
    (
        _column("response_id", ID, "generationResponseId", "Id", required=True),
        _column("request_id", ID, "generationRequestId", "AiGatewayRequestId", required=True),
        _column("parameters", TEXT, "parameters", "ResponseParametersText"),
    ),
    (Link("request_id", "requests"),),
)

GENERATIONS = _table(
    "generations",
    "The text that a model wrote.",
    "GenAIGeneration",
    "GenAiResponseGeneration",
    (
        _column("generation_id", ID, "generationId", "Id", required=True),
        _column("response_id", ID, "generationResponseId", "AiGatewayResponseId", required=True),
        _column("response", TEXT, "responseText", "GeneratedResponseText"),
        _column(
            "masked_response",
            TEXT,
            "maskedResponseText",
            "MaskedGeneratedResponseText",
            marker=True,
        ),
        _column("parameters", TEXT, "responseParameters", "GenerationParametersText", marker=True),
        _FEATURE,
    ),
    (Link("response_id", "responses"),),
)

QUALITIES = _table(
    "content_qualities",
    "The trust layer's look at a prompt or a generation.",
    "GenAIContentQuality",
    "GenAiContentQuality",
    (
        _column("quality_id", ID, "id", "Id", required=True),
        _column("parent_id", ID, "parent", "SourceReferenceObject", required=True),
        _column("content_type", LABEL, "contentType", "ContentTypeId"),
        _column("is_toxic", LABEL, "isToxicityDetected", "IsToxicityDetected", marker=True),
        _FEATURE,
    ),
    (Link("parent_id", "requests"), *_via_generation("parent_id")),
)

CATEGORIES = _table(
    "content_categories",
    "One detector's result: toxicity, personal details, a prompt attack, adherence.",
    "GenAIContentCategory",
    "GenAiContentQualityCategory",
    (
        _column("category_id", ID, "id", "Id", required=True),
        _column("parent_id", ID, "parent", "AiContentQualityId", required=True),
        _column("detector", LABEL, "detectorType", "DetectionTypeId", required=True, marker=True),
        _column("category", LABEL, "category", "CategoryTypeId", required=True),
        _column("value", TEXT, "value", "CategoryValueNumber"),
    ),
    (Link("parent_id", "content_qualities"), *_via_generation("parent_id")),
)

FEEDBACK = _table(
    "feedback",
    "A thumbs-up, a thumbs-down or another reaction to a generation.",
    "GenAIFeedback",
    "GenAiFeedback",
    (
        _column("feedback_id", ID, "feedbackId", "Id", required=True),
        _column("generation_id", ID, "generationId", "RelatedAiResponseGenerationId"),
        _column("rating", LABEL, "feedback", "FeedbackTypeId", required=True),
        _column("action", LABEL, "action", "FeedbackActionId"),
        _column("feedback_source", LABEL, "source", "FeedbackSourceId"),
        _column("update_id", ID, "generationUpdateId", "AiApplicationId"),
        _GROUP,
        _USER,
        _FEATURE,
        _APP,
    ),
    (*_via_generation("generation_id"), Link("group_id", "requests", target="group_id")),
)

FEEDBACK_DETAILS = _table(
    "feedback_details",
    "What a user wrote with their feedback.",
    "GenAIFeedbackDetail",
    "GenAiFeedbackAdditionalInfo",
    (
        _column("detail_id", ID, "feedbackDetailId", "Id", required=True),
        _column("feedback_id", ID, "parent", "AiFeedbackId", required=True),
        _column("comment", TEXT, "feedbackText", "FeedbackText"),
        _column("app_feedback", TEXT, "appFeedback", "ApplicationFeedbackText", marker=True),
        _FEATURE,
    ),
    (Link("feedback_id", "feedback"),),
)
